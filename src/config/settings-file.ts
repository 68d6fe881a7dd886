import type * as z from 'zod';
import { HoldpointError, messageOf } from '../core/errors.js';
import { invalid, type Mistake } from './mistake.js';
import { readText } from './read-text.js';
import { shapeMistakes } from './shape.js';
import { readYaml } from './yaml.js';

const CODE = 'invalid_config';

function textOf(file: string, noun: string): string {
  try {
    return readText(file);
  } catch (error) {
    throw new HoldpointError(CODE, `${file} cannot be read as a ${noun}: ${messageOf(error)}.`);
  }
}

/** A YAML file that fits its schema, as written. `refuse` gives further mistakes in it their lines. */
export function readSettingsFile<Schema extends z.ZodType>(file: string, noun: string, schema: Schema) {
  const { value, locate } = readYaml(textOf(file, noun), file, { code: CODE, noun });
  const refuse = (mistakes: Mistake[]) => invalid(locate, mistakes, CODE);
  const settings = value ?? {};
  const mistakes = shapeMistakes(schema, settings, { whole: 'the file' });
  if (mistakes.length > 0) throw refuse(mistakes);
  return { settings: settings as z.input<Schema>, refuse };
}
