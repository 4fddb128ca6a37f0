// The style of the public pages. It uses the reader's own fonts, so a page is one request.

const indents = (name: string, deepest: number): string =>
  Array.from({ length: deepest }, (_, at) => `.${name}${at + 1} { --depth: ${at + 1} }`).join('\n');

export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f8f6f1; --card: #fffefb; --ink: #23211d; --faint: #676258; --rule: #e0dbcf; --link: #1d5c8f;
  --tint: #eee9dd; --mark: #fbe8a6; --step: 1.1rem;
  --serif: Charter, "Bitstream Charter", "Sitka Text", Cambria, "Noto Serif", Georgia, serif;
  --mono: ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", "Liberation Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #17181a; --card: #1f2124; --ink: #e4e1da; --faint: #a3a099; --rule: #36393e; --link: #8dbfea;
    --tint: #2a2d31; --mark: #5b4a14;
  }
}
* { box-sizing: border-box }
html { -webkit-text-size-adjust: 100%; text-size-adjust: 100% }
body {
  max-width: 52rem; margin: 0 auto; padding: 0 1.25rem; background: var(--page); color: var(--ink);
  font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
}
a { color: var(--link); text-decoration-thickness: 1px; text-underline-offset: .18em }
a:hover { text-decoration-line: underline }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px }
h1 { margin: 0 0 .3rem; font: 700 1.85rem/1.2 var(--serif) }
h2 { margin: 1.75rem 0 .5rem; font: 700 1.2rem/1.3 var(--serif) }
mark { background: var(--mark); color: var(--ink); border-radius: 2px }
summary { cursor: pointer }
input, button {
  min-width: 0; height: 2.4rem; padding: 0 .7rem; border: 1px solid var(--rule); border-radius: 6px;
  background: var(--card); color: inherit; font: inherit;
}
input::placeholder { color: var(--faint) }
button { flex: none; background: var(--tint); cursor: pointer }

.top, .heading { display: flex; flex-wrap: wrap; gap: .6rem 1.5rem; align-items: center; justify-content: space-between }
.top { min-height: 4.2rem; margin-bottom: 1.5rem; padding: .8rem 0; border-bottom: 1px solid var(--rule) }
.heading { margin-bottom: 1rem }
.site { color: inherit; font: 700 1.15rem var(--serif); text-decoration: none }
.bottom { margin-top: 3rem; padding: 1rem 0 2rem; border-top: 1px solid var(--rule); color: var(--faint); font-size: .8rem }
.inline { display: flex; flex: 0 1 21rem; gap: .4rem; min-width: 0 }
.inline input { flex: 1; text-overflow: ellipsis }
.search { margin: 1rem 0 1.5rem }
.limits { display: grid; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); gap: .6rem; margin-top: .7rem }
.limits label { display: grid; color: var(--faint); font-size: .85rem }
.limits input { width: 100%; color: var(--ink); font-size: 1rem }
.trail { margin-bottom: .6rem; font-size: .875rem }
.trail a { display: inline-block; padding: .15rem 0; text-decoration: none }
.trail a + a::before { content: "›"; display: inline-block; margin: 0 .5em; color: var(--faint) }
.facts { margin: 0; color: var(--faint); font-size: .875rem }
.facts > * + *::before { content: "·"; display: inline-block; margin: 0 .5em; color: var(--faint) }
.facts a { color: inherit }
.note { padding: .6rem .9rem; border-radius: 6px; background: var(--tint); font-size: .9rem }
.empty { padding: 3rem 1rem; color: var(--faint); text-align: center }
.empty h1 { color: var(--ink) }
.pager { display: flex; gap: 1rem; align-items: center; justify-content: space-between; margin-top: 1rem; color: var(--faint); font-size: .9rem }
.pager a { display: inline-block; padding: .6rem .3rem; text-decoration: none }

.rows { margin: 0; padding: 0; list-style: none }
.rows li { display: grid; grid-template-columns: minmax(0, 1fr) auto; column-gap: 1rem; align-items: baseline; padding: .65rem 0; border-top: 1px solid var(--rule) }
.rows p { grid-column: 1 / -1 }
.title { font: 1.1rem/1.35 var(--serif); text-decoration: none }
.title:visited { color: var(--faint) }
.count { color: var(--faint); font-size: .85rem; font-variant-numeric: tabular-nums; white-space: nowrap }
.snippet { margin: .25rem 0 0; font-family: var(--serif) }

.panel { margin: 1rem 0; padding: .55rem .9rem; border: 1px solid var(--rule); border-radius: 8px; font-size: .9rem }
.panel summary { color: var(--faint) }
.year { display: grid; grid-template-columns: 3rem repeat(12, 1fr); gap: .2rem; margin: .4rem 0; line-height: 1.9rem; text-align: center }
.year b { text-align: left }
.year span { color: var(--faint) }
.year a { border-radius: 5px; background: var(--tint); font-weight: 600; text-decoration: none }
.year a[aria-current] { background: var(--link); color: var(--page) }
.outline { margin: .4rem 0; padding: 0; color: var(--faint); font-size: .9rem; list-style: none }
.outline li {
  --indent: calc(var(--depth, 0) * var(--step)); padding: .17rem 0 .17rem var(--indent);
  background: repeating-linear-gradient(90deg, var(--rule) 0 1px, transparent 1px var(--step)) 3px 0 / max(0px, var(--indent) - 4px) 100% no-repeat;
}
.outline a { text-decoration: none }
.outline a[aria-current] { color: var(--ink); font-weight: 700 }
.outline time { margin: 0 .4em; font-size: .8rem; white-space: nowrap }

.card { margin: 1rem 0 1rem calc(var(--depth, 0) * var(--step)); padding: 1rem 1.4rem .6rem; border: 1px solid var(--rule); border-radius: 8px; background: var(--card); scroll-margin-top: 1rem }
.card:target { border-color: var(--link) }
.card h2 { margin: .5rem 0 0; font-size: 1.05rem }
.card dl { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: .1rem 1rem; margin: .5rem 0 0; padding-bottom: .8rem; border-bottom: 1px solid var(--rule); color: var(--faint); font-size: .875rem }
.card dt { white-space: nowrap }
.card dd { margin: 0 }
.byline { display: flex; gap: .8rem; align-items: baseline; margin: 0 }
.byline a { flex: none; color: var(--faint); font-size: .85rem; text-decoration: none }
.byline a:hover { text-decoration: underline }
.poster { flex: 1 1 auto; font-weight: 650 }
.body { font: 1.09rem/1.55 var(--serif) }
.body p { margin: .8rem 0; white-space: pre-line }
.body pre { margin: .8rem 0; overflow-x: auto; font: .84rem/1.35 var(--mono); overflow-wrap: normal }
.body .signature { padding-top: .7rem; border-top: 1px dashed var(--rule); color: var(--faint); font-size: .76rem }
.body blockquote { margin: .6rem 0; padding-left: .9rem; border-left: 2px solid var(--rule); color: var(--faint) }
.quotation { position: relative; margin: .8rem 0 }
.quotation summary { overflow: hidden; padding: .25rem .6rem; border-radius: 5px; background: var(--tint); color: var(--faint); font: .85rem/1.5 system-ui, sans-serif; text-overflow: ellipsis; white-space: nowrap }
.quotation summary b { margin-right: .4em; font-weight: 600 }
.quotation[open] > summary { position: absolute; top: 0; bottom: 0; left: 0; width: 1.5rem; padding: .2rem 0 0 .4rem; background: none; text-overflow: clip }
.quotation[open] > summary span { opacity: 0 }
.quotation[open] > blockquote { padding-left: 1.4rem }
${indents('d', 12)}
${indents('in', 4)}

@media (max-width: 40rem) {
  :root { --step: .6rem }
  body { padding: 0 .8rem }
  h1 { font-size: 1.45rem }
  .inline { flex-grow: 1 }
  .card { margin-left: calc(var(--depth, 0) * .25rem); padding: .8rem .8rem .4rem }
  .byline { flex-wrap: wrap; row-gap: 0 }
  .poster { flex-basis: 100% }
  .body { font-size: 1.04rem }
  .body pre { font-size: .75rem }
  .body blockquote { padding-left: .55rem }
  .year { grid-template-columns: 2.8rem repeat(6, 1fr) }
  .year b { grid-row: span 2 }
}
@media print { form, .pager { display: none } }
`;
