/**
 * A seccomp filter for the parts of the kernel that namespaces do not divide: the user's keyrings, and kinds of socket
 * such as vsock, which leads to a virtual machine's host. The calls fail as on a kernel without them, so programs cope.
 *
 * It also keeps a command in its mount namespace. The kernel refuses to rename or remove a mount point only where it is
 * one, so from another namespace a command could move every protected file out of the workspace's mounts.
 *
 * And it keeps a command from typing into a terminal that it was given, or having that signal its foreground job. That
 * holds for every command, since one can pass its terminal to another.
 */
import { arch, constants } from 'node:os';
import { SandboxUnavailable } from '../confinement.js';

/** Unix, IPv4, IPv6, netlink and packet sockets, all of which stay within a network namespace. */
const FAMILIES = [1, 2, 10, 16, 17];

/** It can make a socket without the call that is checked. Its number is the same everywhere. */
const IO_URING_SETUP = 425;

/** A filter cannot see its flags. Without it, the C library uses clone. */
const CLONE3 = 435;
const CLONE_NEWNS = 0x2_0000;

/**
 * The flags of unshare that leave the mounts alone: user, pid, net, ipc, uts, cgroup and time namespaces, and SYSVSEM,
 * THREAD, SIGHAND, FILES, FS and VM. A browser's own sandbox needs no others.
 */
const UNSHARED = 0x7e05_0f80;

/** The requests of ioctl that put text into a terminal's input: TIOCSTI, and TIOCLINUX, which pastes. */
const TYPING = [0x5412, 0x541c];

/** Two ways to ask for a signal on input, which a terminal sends to its foreground job, whoever asked. */
const FIOASYNC = 0x5452;
const [F_SETFL, O_ASYNC] = [4, 0x2000];

/** By Node's name for each. `keys` are add_key, request_key and keyctl. A 64-bit kernel runs 32-bit programs too. */
const ABIS = {
  x64: {
    audit: 0xc000_003e,
    socket: 41,
    keys: [248, 249, 250],
    clone: 56,
    unshare: 272,
    setns: 308,
    ioctl: 16,
    fcntl: [72],
  },
  ia32: {
    audit: 0x4000_0003,
    socket: 359,
    keys: [286, 287, 288],
    clone: 120,
    unshare: 310,
    setns: 346,
    ioctl: 54,
    fcntl: [55, 221],
    socketcall: 102,
  },
  arm64: {
    audit: 0xc000_00b7,
    socket: 198,
    keys: [217, 218, 219],
    clone: 220,
    unshare: 97,
    setns: 268,
    ioctl: 29,
    fcntl: [25],
  },
  arm: {
    audit: 0x4000_0028,
    socket: 281,
    keys: [309, 310, 311],
    clone: 120,
    unshare: 337,
    setns: 375,
    ioctl: 54,
    fcntl: [55, 221],
  },
};

/** x32 programs have x64's audit value, and this added to the number of each call. */
const X32 = 0x4000_0000;
/** The operation of socketcall that makes a socket. A filter cannot see of which family. */
const SYS_SOCKET = 1;

/** Offsets in the kernel's `struct seccomp_data`. */
const AT = { call: 0, abi: 4, firstArgument: 16, secondArgument: 24, thirdArgument: 32 };

type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, value: number];

const load = (offset: number): Instruction[] => [[0x20, 0, 0, offset]];
const ifEqual = (value: number, then: Instruction[]): Instruction[] => [[0x15, 0, then.length, value], ...then];
const ifAtLeast = (value: number, then: Instruction[]): Instruction[] => [[0x35, 0, then.length, value], ...then];
const ifAnyOf = (bits: number, then: Instruction[]): Instruction[] => [[0x45, 0, then.length, bits >>> 0], ...then];
const fail = (errno: number): Instruction[] => [[0x06, 0, 0, 0x5_0000 + errno]];
const ALLOW: Instruction[] = [[0x06, 0, 0, 0x7fff_0000]];
const NO_CALL = fail(constants.errno.ENOSYS);
const NO_FAMILY = fail(constants.errno.EAFNOSUPPORT);
const REFUSE = fail(constants.errno.EPERM);
const DO_NOTHING = fail(0);

const refusing = (flags: number, argument = AT.firstArgument) => [load(argument), ifAnyOf(flags, REFUSE), ALLOW].flat();

const IOCTL = [
  load(AT.secondArgument),
  ...TYPING.map((request) => ifEqual(request, REFUSE)),
  // nginx does not start if this fails, and does not need the signal.
  ifEqual(FIOASYNC, DO_NOTHING),
  ALLOW,
].flat();
const FCNTL = [load(AT.secondArgument), ifEqual(F_SETFL, refusing(O_ASYNC, AT.thirdArgument)), ALLOW].flat();

function rulesFor(abi: (typeof ABIS)[keyof typeof ABIS]): Instruction[] {
  const socket = [load(AT.firstArgument), ...FAMILIES.map((family) => ifEqual(family, ALLOW)), NO_FAMILY].flat();
  const socketcall = [load(AT.firstArgument), ifEqual(SYS_SOCKET, NO_FAMILY), ALLOW].flat();
  return [
    load(AT.call),
    ifAtLeast(X32, NO_CALL),
    ...[...abi.keys, IO_URING_SETUP, CLONE3].map((call) => ifEqual(call, NO_CALL)),
    ifEqual(abi.clone, refusing(CLONE_NEWNS)),
    ifEqual(abi.unshare, refusing(~UNSHARED)),
    ifEqual(abi.setns, REFUSE),
    ifEqual(abi.ioctl, IOCTL),
    ...abi.fcntl.map((call) => ifEqual(call, FCNTL)),
    ifEqual(abi.socket, socket),
    'socketcall' in abi ? ifEqual(abi.socketcall, socketcall) : [],
    ALLOW,
  ].flat();
}

/** The compiled filter, as bubblewrap's `--seccomp` reads it. */
export function systemCallFilter(): Buffer {
  if (!(arch() in ABIS)) throw new SandboxUnavailable(`The sandbox runs on x86 and Arm, and this is ${arch()}.`);
  const program = [
    load(AT.abi),
    ...Object.values(ABIS).map((abi) => ifEqual(abi.audit, rulesFor(abi))),
    NO_CALL,
  ].flat();
  const bytes = Buffer.alloc(program.length * 8);
  program.forEach(([code, skipIfTrue, skipIfFalse, value], index) => {
    bytes.writeUInt16LE(code, index * 8);
    bytes.set([skipIfTrue, skipIfFalse], index * 8 + 2);
    bytes.writeUInt32LE(value, index * 8 + 4);
  });
  return bytes;
}
