# Publishes a release when a tag such as v0.1.0 is pushed. docs/installing.md says what it holds.
name: Release

on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+*']

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04 # It has skopeo and Helm.
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Check the tag
        run: |
          version=v$(jq --raw-output .version package.json)
          [[ $GITHUB_REF_NAME == "$version" ]] || { echo "::error::package.json says $version"; exit 1; }
      - run: npm ci
      - run: npm test
      - run: npm run release -- --image "ghcr.io/${GITHUB_REPOSITORY,,}"
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: release

  # A job of its own, so that no dependency's code runs beside a token that can write.
  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - run: sha256sum --check SHA256SUMS
      - name: Push the image and the chart
        run: |
          version=${GITHUB_REF_NAME#v}
          skopeo login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          skopeo copy --all "oci-archive:moorage-image-$version.tar" "docker://ghcr.io/${GITHUB_REPOSITORY,,}:$version"
          helm push "moorage-chart-$version.tgz" "oci://ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/charts"
      - name: Publish the files
        run: |
          flags=(--verify-tag --generate-notes)
          [[ $GITHUB_REF_NAME != *-* ]] || flags+=(--prerelease)
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" ./*
