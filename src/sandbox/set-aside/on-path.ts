// An activated virtual environment puts a part of the workspace first on the agent's PATH, and the agent is not confined.
import { delimiter } from 'node:path';
import { absolute } from '../../files/paths.js';
import { fromHome } from '../places.js';
import { passesThroughAny } from '../programs.js';

/**
 * What an agent, its shell's start-up files or a prompt starts by name. Not every name that the system has too: package
 * managers rightly put their own `pip`, `pytest` or `cmake` there.
 */
const STARTED_BY_NAME = new Set(
  `sh bash zsh dash ksh fish pwsh env node git gh ssh rg bwrap socat tmux script sudo which ps pgrep pkill kill
   uname lsb_release getconf getopt locale id whoami hostname tty stty tput dircolors lesspipe date sleep timeout nohup
   awk sed grep cut tr wc head tail sort uniq cat tee base64 expr xargs find ls stat readlink realpath dirname basename
   mktemp mkdir touch chmod cp mv rm ln tar gzip curl`.split(/\s+/),
);

export const isStartedByName = (name: string): boolean => STARTED_BY_NAME.has(name.toLowerCase());

/** The directories on `PATH` that lie in the workspace, or are reached through it. The `trusted` ones are known not to be. */
export function directoriesOnPath(workspace: string, trusted: string[] = []): string[] {
  const entries = process.env.PATH?.split(delimiter).filter((entry) => !trusted.includes(entry)) ?? [];
  const directories = new Set(entries.map((entry) => absolute(fromHome(entry) || '.', workspace)));
  return [...directories].filter((directory) => passesThroughAny(directory, [workspace]));
}
