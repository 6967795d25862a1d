/** The page's paper, ink and brass, in fonts that every computer has. */
export const REPORT_STYLE = `
:root { --ink: #1c2427; --soft: #566064; --line: #e4e1d8; --accent: #0d6466; --sunken: #f6f4ee;
  --serif: Charter, "Iowan Old Style", Georgia, serif; --sans: system-ui, "Segoe UI", Helvetica, Arial, sans-serif; }
* { box-sizing: border-box; }
body { margin: 0; background: #fff; color: var(--ink); font: 15px/1.55 var(--sans); overflow-wrap: break-word; }
main { max-width: 928px; margin: 0 auto; padding: 56px 24px 64px; }
a { color: var(--accent); }
h1 { margin: 8px 0 14px; font: 600 clamp(26px, 5vw, 38px)/1.15 var(--serif); letter-spacing: -0.01em; }
h2 { margin: 52px 0 0; padding-bottom: 8px; border-bottom: 2px solid var(--ink); font: 600 24px/1.2 var(--serif); }
h3 { margin: 28px 0 6px; font-size: 16px; line-height: 1.35; }
code { font: 0.88em ui-monospace, Menlo, Consolas, monospace; }
pre { margin: 8px 0; padding: 10px 14px; border-radius: 6px; background: var(--sunken); white-space: pre-wrap; }
mark { padding: 0 4px; border-radius: 3px; background: #fcf0da; color: #85500a; }
mark small { font: 600 11px var(--sans); }
.kicker { margin: 0; color: #85500a; font-size: 12px; font-weight: 600; letter-spacing: 0.08em; text-transform: uppercase; }
.lede { max-width: 46em; margin: 0; color: var(--soft); }
.lede b { color: var(--ink); }

figure { margin: 24px 0; }
figure img { max-width: min(100%, 760px); max-height: 560px; }
figcaption, .about, .notes, footer { color: var(--soft); font-size: 13px; }
.map { margin-top: 32px; }
.map > svg { display: block; width: 100%; border: 1px solid var(--line); border-radius: 6px; background: var(--sunken); }
.map ul { display: flex; flex-wrap: wrap; gap: 6px 28px; margin: 12px 0 6px; padding: 0; color: var(--ink); list-style: none; }
.map li { display: flex; flex-wrap: wrap; gap: 4px 16px; }
.map li span { display: inline-flex; align-items: center; gap: 6px; }
.map li b { font-weight: 600; }
.map li svg { flex: none; }
.map p { margin: 0; font-size: 12px; }
.map text { fill: var(--ink); stroke: #fff; stroke-width: 3px; stroke-linejoin: round; paint-order: stroke; font-size: 11.5px; }
.map path { fill: currentColor; fill-rule: evenodd; stroke: currentColor; stroke-width: 1.4; stroke-linejoin: round; }
.map circle { fill: currentColor; fill-opacity: 0.9; stroke: #fff; stroke-width: 0.8; }
.map .classed { stroke: #a3adb1; stroke-width: 0.5; }
.map .area { stroke-dasharray: 6 4; }
.map .line { fill: none; stroke-width: 2; }
.map .scale { fill: none; stroke: var(--ink); }
.map .sea { fill: #e6eef0; }
.map .land { fill: #faf9f6; stroke: #cfcbbf; stroke-width: 0.6; }
.map .graticule path { stroke: var(--line); stroke-width: 1; }
.map .graticule text { fill: #626b6f; stroke: none; font-size: 10px; }

article + article { margin-top: 28px; border-top: 1px solid var(--line); }
article h3 { color: var(--accent); white-space: pre-line; }
.answer { max-width: 42em; font: 18px/1.6 var(--serif); }
.answer p, .answer ul, .answer ol { margin: 8px 0; }
.answer :is(h1, h2, h3) { margin: 16px 0 4px; padding: 0; border: 0; color: inherit; font: 600 18px var(--serif); }
span.traced { border-bottom: 2px solid #9ccbc7; }
span.unchecked { border-bottom: 2px dotted #b47a14; }
span.wrong { color: #ad2e24; text-decoration: line-through; }
.answer mark { font: 13px var(--sans); white-space: nowrap; }
mark.unchecked { background: #fcf0da; color: #85500a; }
.note { font: 600 11px/0 var(--sans); text-decoration: none; vertical-align: 0.45em; white-space: nowrap; }
.notes { margin: 12px 0 0; padding: 0; list-style: none; }
.notes .doubt { color: #85500a; }
.notes :target { background: #fdf1cf; }

.about { margin: 0 0 8px; }
.rows { overflow-x: auto; }
table { min-width: 50%; border-collapse: collapse; font: 13px/1.4 var(--sans); font-variant-numeric: tabular-nums; }
th, td { padding: 6px 20px 6px 0; border-bottom: 1px solid var(--line); vertical-align: top; }
th:last-child, td:last-child { padding-right: 0; }
th { border-bottom-color: var(--ink); font-weight: 600; }
th:not([align], .number) { text-align: left; }
.number { text-align: right; }

.method { font-size: 14px; }
.method ul, .method ol { padding-left: 24px; }
.method li { margin: 10px 0; }
.method li p { margin: 4px 0; }
.method blockquote { margin: 4px 0; color: var(--soft); font-size: 13px; }
.method > p:last-child { margin-top: 24px; color: var(--soft); font-size: 13px; }
footer { margin-top: 32px; padding-top: 14px; border-top: 1px solid var(--line); }

@media print {
  main { max-width: none; padding: 0; }
  * { print-color-adjust: exact; }
  h2, h3 { break-after: avoid; }
  figure, section, pre { break-inside: avoid; }
}
`;
