/** Markdown as elements, made from the parser's tokens. No text is ever parsed as HTML, and no image is fetched. */

import { Lexer, type MarkedToken, type Token } from "marked";
import { h, type ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { Link } from "./basics";

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", nbsp: "\u00a0" };

export function Markdown({ text }: { text: string }) {
  const shown = useMemo(() => {
    try {
      return all(Lexer.lex(text));
    } catch {
      // Nested more deeply than the parser's stack allows.
      return <pre>{text}</pre>;
    }
  }, [text]);
  return <div class="prose">{shown}</div>;
}

/** A status line, in which only `code` is marked. */
export const Sentence = ({ text }: { text: string }) => (
  <>{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>
);

const all = (tokens: Token[]): ComponentChildren => (tokens as MarkedToken[]).map(one);

function one(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "text":
      return token.tokens ? all(token.tokens) : token.text.replace(/&(#39|[a-z]+);/g, decode);
    case "paragraph":
      return <p>{all(token.tokens)}</p>;
    case "heading":
      return <h3 class={`level-${token.depth}`}>{all(token.tokens)}</h3>;
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return h(token.type, null, all(token.tokens));
    case "br":
    case "hr":
      return h(token.type, null);
    case "codespan":
      return <code>{token.text}</code>;
    case "code":
      return <pre>{token.text}</pre>;
    case "link":
      return <Link to={token.href}>{all(token.tokens)}</Link>;
    case "image":
      return <Link to={token.href}>[image: {token.text}]</Link>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "list": {
      const items = token.items.map((item) => <li>{all(item.tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table":
      return (
        <table>
          <thead>
            <tr>{token.header.map((cell) => h("th", null, all(cell.tokens)))}</tr>
          </thead>
          <tbody>
            {token.rows.map((row) => (
              <tr>{row.map((cell) => h("td", null, all(cell.tokens)))}</tr>
            ))}
          </tbody>
        </table>
      );
    case "escape":
      return token.text;
    case "space":
      return null;
    default:
      // Raw HTML and link definitions stay in sight: whoever approves a plan must see all that the agent will read.
      return token.raw;
  }
}

const decode = (whole: string, name: string) => (Object.hasOwn(ENTITIES, name) ? ENTITIES[name] : whole);
