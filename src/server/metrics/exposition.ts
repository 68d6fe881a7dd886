/** Prometheus's text format. Every label's values are listed beforehand, so the series are few and need no escaping. */
export const CONTENT_TYPE = 'text/plain; version=0.0.4; charset=utf-8';

type Labels = Record<string, unknown>;

function labelText(labels: Labels): string {
  const pairs = Object.entries(labels).filter(([, value]) => value !== undefined);
  return pairs.length === 0 ? '' : `{${pairs.map(([name, value]) => `${name}="${value}"`).join(',')}}`;
}

function family(name: string, type: string, help: string, samples: [suffix: string, value: number][]): string {
  const lines = samples.map(([suffix, value]) => `holdpoint_${name}${suffix} ${value}\n`);
  return `# HELP holdpoint_${name} ${help}\n# TYPE holdpoint_${name} ${type}\n${lines.join('')}`;
}

export function gauge(name: string, help: string, samples: [Labels, number][]): string {
  const labelled = samples.map(([labels, value]): [string, number] => [labelText(labels), value]);
  return family(name, 'gauge', help, labelled);
}

export interface Counter {
  /** Labels that were not listed count for nothing. */
  add(labels?: Labels): void;
  text(): string;
}

export function counter(name: string, help: string, series: Labels[] = [{}]): Counter {
  const counts = new Map(series.map((labels) => [labelText(labels), 0]));
  return {
    add(labels = {}) {
      const count = counts.get(labelText(labels));
      if (count !== undefined) counts.set(labelText(labels), count + 1);
    },
    text: () => family(name, 'counter', help, [...counts]),
  };
}

export function histogram(name: string, help: string, bounds: number[]) {
  const buckets = [...bounds, Infinity].map((bound) => ({ bound, count: 0 }));
  const total = { sum: 0, count: 0 };
  return {
    add(value: number): void {
      for (const bucket of buckets) if (value <= bucket.bound) bucket.count++;
      total.sum += value;
      total.count++;
    },
    text(): string {
      const samples = buckets.map(({ bound, count }): [string, number] => [
        `_bucket${labelText({ le: bound === Infinity ? '+Inf' : bound })}`,
        count,
      ]);
      return family(name, 'histogram', help, [...samples, ['_sum', total.sum], ['_count', total.count]]);
    },
  };
}
