import { NotExecutedError } from '../core/errors.js';
import { isJsonObject, type Json, type JsonObject, objectOf } from '../core/json.js';
import { METHOD_NOT_FOUND, type Message } from './message.js';
import { failureOf } from './results.js';

/** Not every server says when its tools change. */
const MAX_AGE_MS = 30_000;
const MAX_PAGES = 1000;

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

async function listAll(ask: Ask): Promise<Definition[]> {
  const definitions: Definition[] = [];
  let params: JsonObject = {};
  for (let page = 0; page < MAX_PAGES; page++) {
    const response = await ask('tools/list', params);
    if (objectOf(response.body.error).code === METHOD_NOT_FOUND) return [];
    if (response.body.error !== undefined) throw new ListingError(response);
    definitions.push(...definitionsIn(response));
    const cursor = objectOf(response.body.result).nextCursor;
    if (typeof cursor !== 'string' || cursor === '') return definitions;
    params = { cursor };
  }
  throw new NotExecutedError(`The MCP server's list of tools goes on past ${MAX_PAGES} pages.`);
}

/** What the server says of its tools. A client may call a tool without listing any, so the catalog lists them itself. */
export class Catalog {
  #tools = new Map<string, Definition>();
  #freshUntil = 0;
  #listing: Promise<Map<string, Definition>> | undefined;

  forget(): void {
    this.#tools = new Map();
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
    for (const definition of definitions) this.#tools.set(definition.name, definition);
    return definitions;
  }

  /** The tools by name, listed afresh if they are old or lack this one. */
  async including(name: string, ask: Ask): Promise<ReadonlyMap<string, Definition>> {
    if (this.#tools.has(name) && performance.now() < this.#freshUntil) return this.#tools;
    this.#listing ??= listAll(ask).then((definitions) => new Map(definitions.map((tool) => [tool.name, tool])));
    const listing = this.#listing;
    try {
      const tools = await listing;
      // A list that was on its way when the tools changed is not kept.
      if (this.#listing === listing) {
        this.#tools = tools;
        this.#freshUntil = performance.now() + MAX_AGE_MS;
      }
      return tools;
    } finally {
      if (this.#listing === listing) this.#listing = undefined;
    }
  }
}
