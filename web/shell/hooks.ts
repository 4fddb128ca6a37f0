// Loading data, and running what a button does, each with its busy and failed states.
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { get } from './api';
import { type Query, searchOf } from './route';

export interface Load<T> {
  /** The last that came. It stays while the next is on its way. */
  data?: T;
  error?: Error;
  reload(): void;
}

export interface LoadTiming {
  /** Milliseconds between loads, while the page is in view. */
  every?: number;
  /** Milliseconds to wait after the key changes, in case it changes again. */
  debounce?: number;
}

/** Loads again whenever `key` changes. */
export function useLoad<T>(load: () => Promise<T>, key: unknown, { every, debounce = 0 }: LoadTiming = {}): Load<T> {
  const [state, setState] = useState<{ data?: T; error?: Error }>({});
  const [reloads, setReloads] = useState(0);
  const latest = useRef({ load, begun: false });
  latest.current.load = load;
  useLayoutEffect(() => {
    let [timer, stopped] = [0, false];
    const again = (): void => {
      if (every && !stopped) timer = window.setTimeout(() => (document.hidden ? again() : run()), every);
    };
    const run = (): void => {
      latest.current
        .load()
        .then(
          (data) => stopped || setState({ data }),
          (error: Error) => stopped || setState((before) => ({ data: every ? before.data : undefined, error })),
        )
        .finally(again);
    };
    timer = window.setTimeout(run, latest.current.begun ? debounce : 0);
    latest.current.begun = true;
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [key, reloads, every, debounce]);
  return { ...state, reload: () => setReloads((count) => count + 1) };
}

export function useGet<T>(route: string, query: Query = {}, timing?: LoadTiming): Load<T> {
  return useLoad(() => get<T>(route, query), route + searchOf(query), timing);
}

/** The person was asked, and went back. It ends an action without being shown as an error. */
export class Cancelled extends Error {}

export interface Action {
  busy: boolean;
  error?: Error;
  run(work: () => Promise<unknown>): void;
}

export function useAction(): Action {
  const [state, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });
  const run = (work: () => Promise<unknown>): void => {
    setState({ busy: true });
    work().then(
      () => setState({ busy: false }),
      (error: Error) => setState({ busy: false, error: error instanceof Cancelled ? undefined : error }),
    );
  };
  return { ...state, run };
}

/** Listens on the whole window. The listener must not depend on the component's state. */
export function useWindowEvent<Name extends keyof WindowEventMap>(
  name: Name,
  listener: (event: WindowEventMap[Name]) => void,
): void {
  useEffect(() => {
    addEventListener(name, listener);
    return () => removeEventListener(name, listener);
  }, [name, listener]);
}
