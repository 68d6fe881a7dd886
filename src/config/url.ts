/** The URL in a text, if it is an http or https one. */
export function httpUrlIn(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

/** Its origin and its path with one slash at the end, so that relative paths lead under it. */
export function asBase({ origin, pathname }: URL): URL {
  return new URL(pathname.replace(/\/*$/, '/'), origin);
}
