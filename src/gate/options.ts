import type { Fetch } from '../client/http/fetch-transport.js';
import type { ModelReviewer } from '../client/model-reviewer.js';
import type { Listener } from '../client/observe/listeners.js';
import type { Tracer } from '../client/observe/spans.js';
import type { Duration } from '../core/duration.js';
import type { Store } from '../core/store.js';
import type { Channel } from '../delivery/channel.js';
import type { PolicyDocument } from '../policy/document.js';

export interface GateOptions {
  /**
   * A SQLite path, `':memory:'`, a `postgres://` URL, a server's `http(s)://` URL, or a store object.
   * Default: `HOLDPOINT_STORE`, else a file in the user's state directory.
   */
  store?: string | Store;
  /** For a server. Default: `HOLDPOINT_TOKEN`. */
  token?: string;
  /** Makes every request to a server. Other stores, and channels, do not use it. Default: Node's own HTTP. */
  fetch?: Fetch;
  /** A YAML or JSON file, a pack's name, or a document. Default: `HOLDPOINT_POLICY`, the user's own, or `read-only`. */
  policy?: string | PolicyDocument;
  /** The application that the tools belong to. Default: `default`. */
  namespace?: string;
  /** The directory that the agent works in. Default: the current one. */
  workspace?: string;
  channels?: Channel[];
  /** Leaves a request in the queue when every channel has failed, where it would be cancelled as undeliverable. */
  fallback?: 'inbox';
  /** How long a running tool's process may be silent before its call is `unknown`. Default: 30 s. */
  lease?: Duration;
  /** Advises on each request that this gate makes. Behind a server it is the server's option. */
  modelReviewer?: ModelReviewer;
  /** Each hears the namespace's ledger entries from now on, and can change nothing. */
  listeners?: Listener[];
  /** An OpenTelemetry tracer, for spans that keep waiting apart from the tool's own time. */
  tracer?: Tracer;
}
