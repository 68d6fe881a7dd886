// Which rules still hold back a confined step. Whatever the sandbox or a door will enforce needs no question here.
import { basename, relative } from 'node:path';
import { listOf } from '../../config/one-or-more.js';
import { mayBePassedOver } from '../../files/passed-over.js';
import { isWithin } from '../../files/paths.js';
import type { Action, Step } from '../actions.js';
import type { Places } from '../places.js';
import type { PackMatcher, Rule } from '../rules.js';
import { hiddenBy } from './settings.js';
import { leavingArgv } from './visible.js';

interface Finding {
  rule: Rule;
  sure: Action[];
  possible: Action[];
  error?: string;
}

/** A push comes to the door with no other flags than these. */
const OTHER_GIT_FLAG = /^git .* -(?!(?:f|d|-force|-delete)(?: |$))/;

function matchesAtDoor({ tool, command, when }: PackMatcher): boolean {
  if (when !== undefined || (tool !== undefined && command === undefined)) return false;
  return !listOf(command).some((pattern) => OTHER_GIT_FLAG.test(pattern));
}

/** Whether the door will see the same command. It sees `git pull`, for one, only as a fetch. */
function comesToDoor({ part }: Step): boolean {
  const argv = part && leavingArgv(part);
  return argv !== undefined && argv[0] === part?.program && (argv[0] !== 'git' || argv[1] === part?.words[0]);
}

/** The sandbox hides the credentials among the home directory's dotfiles, and other processes. */
function isHidden({ target }: Action, { home, workspace }: Places): boolean {
  if (!target || (isWithin(target.path, workspace) && !isWithin(home, workspace))) return false;
  return isWithin(target.path, '/proc') || /^\.[^.]/.test(relative(home, target.path));
}

/** The new version is set aside and asked about, with its text. A link or a pattern may lead where nothing is watched. */
function writesEnvrc(action: Action, { actions }: Step, { workspace }: Places): boolean {
  const { effect, target } = action;
  if (effect !== 'write' || !target || target.glob !== undefined || !actions.includes(action)) return false;
  if (basename(target.path) !== '.envrc' || !isWithin(target.path, workspace)) return false;
  const name = relative(workspace, target.path);
  return !mayBePassedOver(name) && !name.split('/').includes('.git');
}

function stillHeld({ rule, sure, possible }: Finding, step: Step, places: Places): [Action[], Action[]] {
  if (rule.inSandbox === 'enforced') return [[], []];
  const leaves = comesToDoor(step);
  if (leaves && rule.ask && listOf(rule.ask).every(matchesAtDoor)) return [[], []];
  const isOpen = (action: Action) => !isHidden(action, places) && (leaves || !writesEnvrc(action, step, places));
  if (rule.inSandbox === 'if named') return [rule.deny ? sure : sure.filter(isOpen), []];
  if (leaves && rule.deny && listOf(rule.deny).every(matchesAtDoor)) return [sure, []];
  const hidesAll = listOf(rule.deny).every((deny) => hiddenBy({ ...rule, deny }).length > 0);
  return [
    sure,
    rule.deny && hidesAll ? possible.filter(({ effect }) => effect === 'write' || effect === 'delete') : possible,
  ];
}

export function whileConfined<One extends Finding>(findings: One[], step: Step, places: Places): One[] {
  return findings.flatMap((finding) => {
    if (finding.rule.allow || finding.error !== undefined) return finding;
    const [sure, doubts] =
      step.confined === 'holdpoint' ? stillHeld(finding, step, places) : [finding.sure, finding.possible];
    // A program that is not known could be any, as could one that a script starts.
    const possible = step.part?.program === undefined && step.part?.moreFlags ? [] : doubts;
    return sure.length + possible.length > 0 ? { ...finding, sure, possible } : [];
  });
}
