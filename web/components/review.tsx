// The one dialog that comes between a person and a change: it says what will be lost, and shows a conflict.
import { type ComponentChildren, render } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ChangeReport, Reported } from '../../server/schema/changes';
import { sentence } from '../shell/format';
import { Cancelled, useAction, useLoad, useWindowEvent } from '../shell/hooks';
import { type ChangeRequest, commit, isDoneAlready, type Preview, preview, previewAgain } from '../shell/proposal';
import { ChangeView, losesAnything } from './change-view';
import { Dialog } from './dialog';
import { Loaded, Notice, Problem } from './states';
import { toast } from './toast';

export interface Proposal<Reply = Reported> extends ChangeRequest {
  title: string;
  /** On the button that does it. By default, Save. */
  verb?: string;
  danger?: boolean;
  /** Shown above the effect. */
  intro?: ComponentChildren;
  /** Something else to do instead. */
  other?: { verb: string; run(): Promise<unknown> };
  /** Starts the real thing, if that is long work which reports by itself. The request is then only run dry. */
  start?(): void;
  /** For the toast. */
  done?: string | ((reply: Reply) => string);
}

/** `made` is false if the person went back. */
type End = (made: boolean) => void;

/** Gives the next preview, if someone came between. */
async function carryOut<Reply>(proposal: Proposal<Reply>, seen: Preview): Promise<Preview | undefined> {
  const { done = 'Saved, and in force.' } = proposal;
  if (proposal.start) return void proposal.start();
  const outcome = isDoneAlready(seen) ? { overtaken: seen } : await commit<Reply>(proposal, seen);
  if ('reply' in outcome) toast(typeof done === 'string' ? done : done(outcome.reply));
  else if (isDoneAlready(outcome.overtaken)) toast('That had been done already.');
  else return outcome.overtaken;
  return undefined;
}

/** Gives a new preview if one that cost nothing has a cost by now, or if someone came between. */
async function outdated(request: ChangeRequest, seen: Preview): Promise<Preview | undefined> {
  if (losesAnything(seen.change) || isDoneAlready(seen)) return undefined;
  const now = await previewAgain(request, seen);
  return losesAnything(now.change) || now.change.tags.join() !== seen.change.tags.join() ? now : undefined;
}

function ReviewDialog<Reply>({ proposal, first, end }: { proposal: Proposal<Reply>; first?: Preview; end: End }) {
  const { title, verb = 'Save', danger, intro, other } = proposal;
  const action = useAction();
  const loaded = useLoad(async () => first ?? preview(proposal), '');
  const [later, setLater] = useState<Preview>();
  const seen = later ?? loaded.data;
  const [goBack] = useState(() => () => end(false));
  useWindowEvent('hashchange', goBack);
  const confirm = async (): Promise<void> => {
    const next = seen && ((await outdated(proposal, seen)) ?? (await carryOut(proposal, seen)));
    if (next) setLater(next);
    else end(true);
  };
  const doneAlready = seen !== undefined && isDoneAlready(seen);
  useEffect(() => {
    if (doneAlready) action.run(confirm);
  }, [doneAlready]);
  // A conflict or a new loss is told at the top, which the person may have scrolled past.
  const decision = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (later) decision.current?.closest('dialog')?.scrollTo(0, 0);
  }, [later]);
  const grave = danger || seen?.conflict || (seen && losesAnything(seen.change));
  return (
    <Dialog title={title} wide onClose={goBack}>
      {seen?.conflict && (
        <div role="alert">
          <Notice tone="bad">
            <strong>{sentence(`${seen.conflict} since you began`)}</strong> What follows compares your version with the
            one now in force, so it shows any of their work that you would undo.
          </Notice>
        </div>
      )}
      {intro}
      <Loaded of={{ ...loaded, data: seen }}>{({ change }) => <ChangeView change={change} />}</Loaded>
      <div ref={decision} class="stack tight decision">
        <Problem error={action.error} />
        <div class="row right">
          <button type="button" onClick={goBack}>
            Cancel
          </button>
          {other && (
            <button
              type="button"
              disabled={action.busy}
              onClick={() => action.run(() => other.run().then(() => end(true)))}
            >
              {other.verb}
            </button>
          )}
          <button
            key={seen?.conflict && seen.change.tags.join()}
            type="button"
            class={grave ? 'primary danger' : 'primary'}
            disabled={action.busy || !seen}
            onClick={() => action.run(confirm)}
          >
            {seen?.conflict ? `${verb} ${verb === 'Save' ? 'over' : 'despite'} their change` : verb}
          </button>
        </div>
      </div>
    </Dialog>
  );
}

/**
 * Shows the change, and makes it if the person agrees. Resolves to whether they did. The dialog stands apart from the
 * page, so a list that reloads beneath it cannot alter what is being agreed to.
 */
export function reviewChange<Reply = Reported>(proposal: Proposal<Reply>, first?: Preview): Promise<boolean> {
  const host = document.body.appendChild(document.createElement('div'));
  return new Promise((resolve) => {
    const end: End = (made) => {
      render(null, host);
      host.remove();
      resolve(made);
    };
    render(<ReviewDialog proposal={proposal} first={first} end={end} />, host);
  });
}

const hasConsequences = (change: ChangeReport): boolean => losesAnything(change) || change.notes.length > 0;

/** For a form. It asks only in a conflict, or if `worthAsking`. Bad input is thrown, and so is Cancelled. */
export async function makeChange<Reply = Reported>(
  proposal: Proposal<Reply>,
  worthAsking: (change: ChangeReport) => boolean = hasConsequences,
): Promise<void> {
  const first = await preview(proposal);
  const asks = first.conflict ? !isDoneAlready(first) : worthAsking(first.change);
  const open = asks ? first : await carryOut(proposal, first);
  if (open && !(await reviewChange(proposal, open))) throw new Cancelled();
}

interface ChangeButtonProps<Reply> {
  label: string;
  /** Says which row it is for, to those who cannot see that. */
  of?: string;
  look?: string;
  proposal: Proposal<Reply>;
  /** Called however the dialog ends, since a conflict shows that the page is out of date. */
  onEnd(made: boolean): void;
}

export function ChangeButton<Reply = Reported>({ label, of, look = '', proposal, onEnd }: ChangeButtonProps<Reply>) {
  const review = (): Promise<void> => reviewChange({ verb: label, ...proposal }).then(onEnd);
  return (
    <button type="button" class={proposal.danger ? `${look} danger` : look} onClick={review}>
      {label}
      {of && <span class="unseen"> {of}</span>}
    </button>
  );
}
