import { z } from 'zod';
import { int32, text } from '../../engine/schema.ts';
import type { Attributes } from '../../openstack/collection.ts';

const oneOf = (words: string, about: string) => z.enum(words.split(' ')).optional().describe(about);
const count = (about: string) => int32().min(1).optional().describe(about);
const BUSES = 'scsi virtio uml xen ide usb lxc';

const hardware = z.object({
  cpuSockets: count('The number of CPU sockets that the guest prefers.'),
  cpuCores: count('The number of cores in each socket that the guest prefers.'),
  cpuThreads: count('The number of threads in each core that the guest prefers.'),
  cpuPolicy: oneOf('shared dedicated', "Whether the guest's CPUs float over the host's, or are pinned."),
  cpuThreadPolicy: oneOf('prefer isolate require', 'How pinned CPUs are placed on sibling threads.'),
  cdromBus: oneOf(BUSES, 'The bus for CD-ROM drives.'),
  diskBus: oneOf(BUSES, 'The bus for disks.'),
  scsiModel: oneOf('virtio-scsi', 'The SCSI controller.'),
  vifModel: oneOf('e1000 e1000e ne2k_pci pcnet rtl8139 virtio vmxnet3', 'The network card.'),
  rngModel: text(0, 255).optional().describe('The random number generator, such as virtio.'),
  firmwareType: oneOf('bios uefi', 'The firmware that the guest boots with.'),
  qemuGuestAgent: z.boolean().optional().describe('Whether the guest runs the QEMU agent.'),
});

export const properties = z.object({
  architecture: oneOf(
    'aarch64 alpha armv7l cris i686 ia64 lm32 m68k microblaze microblazeel mips mipsel mips64 mips64el ' +
      'openrisc parisc parisc64 ppc ppc64 ppcemb s390 s390x sh4 sh4eb sparc sparc64 unicore32 x86_64 ' +
      'xtensa xtensaeb',
    'The CPU architecture that the host must have.',
  ),
  hypervisorType: oneOf('hyperv ironic lxc qemu uml vmware xen', 'The hypervisor that the host must run.'),
  minDiskGB: count('The smallest disk that it boots from, in GiB.'),
  minMemoryMB: count('The least memory that it boots with, in MiB.'),
  hardware: hardware.optional().describe('The virtual hardware that servers get.'),
  operatingSystem: z
    .object({
      distro: oneOf(
        'arch centos debian fedora freebsd gentoo mandrake mandriva mes msdos netbsd netware openbsd ' +
          'opensolaris opensuse rocky rhel sled ubuntu windows',
        'The distribution.',
      ),
      version: text(0, 255).optional().describe("The distribution's version."),
    })
    .optional()
    .describe('The operating system on the image.'),
});

/** Under Glance's names. It takes only text for a property. */
export function glanceProperties(given: z.output<typeof properties> = {}): Attributes {
  const { hardware: hw = {}, operatingSystem: os = {} } = given;
  return {
    min_disk: given.minDiskGB,
    min_ram: given.minMemoryMB,
    architecture: given.architecture,
    hypervisor_type: given.hypervisorType,
    os_distro: os.distro,
    os_version: os.version,
    hw_cpu_sockets: hw.cpuSockets?.toString(),
    hw_cpu_cores: hw.cpuCores?.toString(),
    hw_cpu_threads: hw.cpuThreads?.toString(),
    hw_cpu_policy: hw.cpuPolicy,
    hw_cpu_thread_policy: hw.cpuThreadPolicy,
    hw_cdrom_bus: hw.cdromBus,
    hw_disk_bus: hw.diskBus,
    hw_scsi_model: hw.scsiModel,
    hw_vif_model: hw.vifModel,
    hw_rng_model: hw.rngModel,
    hw_firmware_type: hw.firmwareType,
    hw_qemu_guest_agent: hw.qemuGuestAgent?.toString(),
  };
}
