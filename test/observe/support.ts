import { context } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';

context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());

/** A tracer of the real SDK, and the spans that it has ended, in that order. */
export function tracing() {
  const exporter = new InMemorySpanExporter();
  const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
  return { tracer: provider.getTracer('holdpoint'), spans: () => exporter.getFinishedSpans() };
}

export async function scrape(url: string, token: string) {
  const response = await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${token}` } });
  const text = await response.text();
  const samples = [...text.matchAll(/^holdpoint_(\S+) (\S+)$/gm)].map(([, series, value]) => [series, Number(value)]);
  const counted = Object.fromEntries(samples.filter(([, value]) => value !== 0));
  return { response, text, counted, series: samples.map(([series]) => series) };
}
