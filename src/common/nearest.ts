/** The candidate of which the word is most likely a slip, if any is near enough. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const limit = Math.min(2, Math.floor(word.length / 2));
  return candidates
    .filter((candidate) => Math.abs(candidate.length - word.length) <= limit)
    .map((candidate) => ({ candidate, edits: editDistance(word.toLowerCase(), candidate.toLowerCase()) }))
    .filter(({ edits }) => edits <= limit)
    .sort((a, b) => a.edits - b.edits)[0]?.candidate;
}

function editDistance(a: string, b: string): number {
  const letters = (text: string) => text.split('').sort().join('');
  // Letters in the wrong order are one slip.
  if (a !== b && letters(a) === letters(b)) return 1;
  let above = Array.from({ length: b.length + 1 }, (_, n) => n);
  for (let i = 0; i < a.length; i++) {
    let left = i + 1;
    const row = above.slice(1).map((up, j) => {
      return (left = Math.min(left + 1, up + 1, (above[j] ?? 0) + Number(a[i] !== b[j])));
    });
    above = [i + 1, ...row];
  }
  return above.at(-1) ?? 0;
}
