import { isDeepStrictEqual } from 'node:util';
import { NotExecutedError } from '../core/errors.js';
import { isJsonObject, type Json, type JsonObject, objectOf } from '../core/json.js';
import { INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND, type Message } from './message.js';
import { failureOf } from './results.js';

/** Not every server says when its tools change. */
const MAX_AGE_MS = 30_000;
const MAX_PAGES = 200;
const MAX_PAGES_WITHOUT_NEWS = 10;
/** As the spec says, or with the code that an SDK gives to whatever a handler throws. */
const CURSOR_REFUSALS: unknown[] = [INVALID_PARAMS, INTERNAL_ERROR, 0];

/** A tool as its server lists it. */
export type Definition = JsonObject & { name: string };

/** Sends a request of the gateway's own to the server. */
export type Ask = (method: string, params: JsonObject) => Promise<Message>;

/** The server refused to list its tools. */
export class ListingError extends NotExecutedError {
  readonly response: Message;

  constructor(response: Message) {
    super(`The MCP server did not list its tools: ${failureOf(response)}`);
    this.response = response;
  }
}

function isDefinition(tool: Json): tool is Definition {
  return isJsonObject(tool) && typeof tool.name === 'string';
}

function definitionsIn({ body }: Message): Definition[] {
  const { tools } = objectOf(body.result);
  return Array.isArray(tools) ? tools.filter(isDefinition) : [];
}

interface Listing {
  tools: Map<string, Definition>;
  /** Listed twice with different annotations. Nothing says which of the two the server would run. */
  ambiguous: Set<string>;
}

const emptyListing = (): Listing => ({ tools: new Map(), ambiguous: new Set() });

function toolsIn({ tools, ambiguous }: Listing, wanted: string): ReadonlyMap<string, Definition> {
  if (!ambiguous.has(wanted)) return tools;
  throw new NotExecutedError('The MCP server lists this tool twice, with different annotations.');
}

/** A cursor is opaque, so the list ends only where there is none. An empty string is a cursor like any other. */
async function listAll(ask: Ask): Promise<Listing> {
  const listing = emptyListing();
  const { tools, ambiguous } = listing;
  const followed = new Set<string>();
  let cursor: Json | undefined;
  for (let pages = 0, pagesWithoutNews = 0; pages < MAX_PAGES && pagesWithoutNews < MAX_PAGES_WITHOUT_NEWS; pages++) {
    const response = await ask('tools/list', cursor === undefined ? {} : { cursor });
    const { error, result } = response.body;
    // Some servers end their list with an empty cursor, and refuse it when it comes back.
    const { code } = objectOf(error);
    const isEnd = cursor === '' ? CURSOR_REFUSALS.includes(code) : code === METHOD_NOT_FOUND;
    if (isEnd) return listing;
    if (error !== undefined) throw new ListingError(response);
    const known = tools.size;
    for (const tool of definitionsIn(response)) {
      if (!isDeepStrictEqual((tools.get(tool.name) ?? tool).annotations, tool.annotations)) ambiguous.add(tool.name);
      tools.set(tool.name, tool);
    }
    pagesWithoutNews = tools.size > known ? 0 : pagesWithoutNews + 1;

    cursor = objectOf(result).nextCursor ?? undefined;
    const isCircle = pagesWithoutNews > 0 && followed.has(JSON.stringify(cursor));
    if (cursor === undefined || isCircle) return listing;
    followed.add(JSON.stringify(cursor));
  }
  throw new NotExecutedError(
    `The MCP server's list of tools does not end: it has over ${MAX_PAGES} pages, or ${MAX_PAGES_WITHOUT_NEWS} in a row with no new tool.`,
  );
}

/** What the server says of its tools. A client may call a tool without listing any, so the catalog lists them itself. */
export class Catalog {
  #known = emptyListing();
  #freshUntil = 0;
  #listing: Promise<Listing> | undefined;

  forget(): void {
    this.#known = emptyListing();
    this.#freshUntil = 0;
    this.#listing = undefined;
  }

  /** Sees a message from the server on its way to the client. */
  heed(message: Message): Message {
    if (message.body.method === 'notifications/tools/list_changed') this.forget();
    return message;
  }

  /** Takes in a page that the client asked for, which is what its model reads. */
  overhear(response: Message): Definition[] {
    const definitions = definitionsIn(response);
    for (const definition of definitions) this.#known.tools.set(definition.name, definition);
    return definitions;
  }

  /** The tools by name, listed afresh if they are old or lack this one. */
  async including(name: string, ask: Ask): Promise<ReadonlyMap<string, Definition>> {
    if (this.#known.tools.has(name) && performance.now() < this.#freshUntil) return toolsIn(this.#known, name);
    this.#listing ??= listAll(ask);
    const listing = this.#listing;
    try {
      const listed = await listing;
      // A list that was on its way when the tools changed is not kept.
      if (this.#listing === listing) {
        this.#known = listed;
        this.#freshUntil = performance.now() + MAX_AGE_MS;
      }
      return toolsIn(listed, name);
    } finally {
      if (this.#listing === listing) this.#listing = undefined;
    }
  }
}
