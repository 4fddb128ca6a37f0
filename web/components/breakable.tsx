import type { ComponentChildren } from 'preact';

/** Lets a name such as comp.sys.ibm.pc, or a list of them, wrap after a dot or a comma rather than within a word. */
export function breakable(text: string): ComponentChildren {
  return text.split(/(?<=[.,])(?=[a-z!@])/i).flatMap((word, i) => (i === 0 ? [word] : [<wbr key={i} />, word]));
}
