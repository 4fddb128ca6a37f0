import { Counter, Gauge, type Registry } from 'prom-client';

export type NewMetric = (name: string, help: string, ...labelNames: string[]) => Counter | Gauge;

/** A name that ends in _total makes a counter, and any other a gauge. */
export function metricsIn(registry: Registry): NewMetric {
  return (name, help, ...labelNames) => {
    const options = { name: `tidings_${name}`, help, labelNames, registers: [registry] };
    return name.endsWith('_total') ? new Counter(options) : new Gauge(options);
  };
}
