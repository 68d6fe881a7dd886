import { execFileSync } from 'node:child_process';

/** Tests that start real processes run the built package, so it is built first. */
export default function build() {
  execFileSync('npm', ['run', '--silent', 'build:js'], { stdio: ['ignore', 'ignore', 'inherit'] });
}
