// An article's body. It has been masked and cleaned before it comes here.
import { LinkifyIt } from 'linkify-it';
import type { ComponentChild } from 'preact';
import { counted } from '../../base/plain-text.js';
import { type Block, blocksOf } from '../body-blocks.js';
import { MASK, withoutControls } from '../visible-text.js';

/** A quotation of more lines is folded. */
const SHORT_QUOTATION = 3;
const [LONGEST_URL, MOST_LINKS] = [1000, 200];

const linkFinder = new LinkifyIt({ fuzzyLink: false, fuzzyEmail: false });

/** A link's text is its URL, so it cannot pass for another. */
function linked(text: string): ComponentChild[] {
  const parts: ComponentChild[] = [];
  let [end, tries] = [0, 0];
  for (const { 0: word, index } of text.matchAll(/\b(?:https?|ftp):\/\/\S+/gi)) {
    if (++tries > MOST_LINKS) break;
    const url = word.length <= LONGEST_URL && !word.includes(MASK) && linkFinder.matchAtStart(word)?.raw;
    if (!url) continue;
    parts.push(
      text.slice(end, index),
      <a href={url} rel="nofollow ugc noreferrer">
        {url}
      </a>,
    );
    end = index + url.length;
  }
  return [...parts, text.slice(end)];
}

/** Prose has no columns to keep in line. */
const shortMasks = (text: string): string => text.replace(/@·{2,}/g, '@…');

/** The last paragraph is most likely the one that is being answered. */
function previewOf(blocks: Block[]): string {
  const own = blocks.findLast(({ kind }) => kind === 'prose') ?? blocks.at(-1);
  if (!own) return '';
  return own.kind === 'quotation' ? previewOf(own.blocks) : withoutControls(shortMasks(own.text.slice(0, 140)));
}

function Blocks({ blocks, folds }: { blocks: Block[]; folds: boolean }) {
  const shown = (block: Block) => {
    if (block.kind === 'prose') return <p dir="auto">{linked(block.text).map(withShortMasks)}</p>;
    if (block.kind !== 'quotation')
      return (
        <pre class={block.kind} tabindex={0}>
          {linked(block.text)}
        </pre>
      );
    const quotation = (
      <blockquote>
        <Blocks blocks={block.blocks} folds={false} />
      </blockquote>
    );
    if (!folds) return quotation;
    return (
      <details class="quotation" open={block.lines <= SHORT_QUOTATION}>
        <summary>
          <span>
            <b>{counted(block.lines, 'quoted line')}</b> <bdi>{previewOf(block.blocks)}</bdi>
          </span>
        </summary>
        {quotation}
      </details>
    );
  };
  return <>{blocks.map(shown)}</>;
}

const withShortMasks = (part: ComponentChild): ComponentChild => (typeof part === 'string' ? shortMasks(part) : part);

export function BodyText({ body, folds = true }: { body: string; folds?: boolean }) {
  return <Blocks blocks={blocksOf(body)} folds={folds} />;
}
