import { createContext, memo, type ReactNode, use } from "react";
import ReactMarkdown, { type Components, type ExtraProps } from "react-markdown";
import remarkGfm from "remark-gfm";
import type { Claim } from "../../src/wire/claims.ts";
import { webAddress } from "../ui/format.ts";
import { Scroller } from "../ui/scroller.tsx";
import { ClaimMark } from "./claims.tsx";
import { markClaims } from "./mark-claims.ts";
import "./markdown.css";

const Claims = createContext<Claim[]>([]);

function Marked({ node, children }: ExtraProps & { children?: ReactNode }) {
  const claim = use(Claims)[Number(node?.properties.value)];
  if (!claim) return children;
  return (
    <ClaimMark claim={claim} isLast={Boolean(node?.properties.dataLast)}>
      {children}
    </ClaimMark>
  );
}

const Heading = ({ children }: { children?: ReactNode }) => <h3>{children}</h3>;

const COMPONENTS: Components = {
  data: Marked,
  h1: Heading,
  h2: Heading,
  table: ({ children }) => (
    <Scroller label="Table">
      <table>{children}</table>
    </Scroller>
  ),
  a: ({ href, children }) =>
    href ? (
      <a href={href} title={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
  // Loading a picture would send its address, and whatever a model put in it, to a stranger.
  img: ({ alt }) => alt,
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

/** A model's words. HTML in them shows as text, and only web addresses become links. */
export default memo(function Markdown({ text, claims }: { text: string; claims: Claim[] }) {
  const ordered = claims.toSorted((a, b) => a.start - b.start);
  return (
    <Claims value={ordered}>
      <ReactMarkdown
        // "~5 km to ~8 km" is two estimates, not a strike-through.
        remarkPlugins={[[remarkGfm, { singleTilde: false }]]}
        rehypePlugins={[[markClaims, { markdown: text, claims: ordered }]]}
        urlTransform={webAddress}
        components={COMPONENTS}
      >
        {text}
      </ReactMarkdown>
    </Claims>
  );
});
