import { openAsBlob } from "node:fs";
import { basename } from "node:path";
import { newId } from "../../src/base/ids.ts";
import { checkStream, readFrames, summariseTurn } from "./events.ts";

/** Talks to a server as a user's program would. `url` may be a function, for one that restarts. */
export function createClient(url, headers = {}) {
  const request = (path, { json, ...init } = {}) =>
    fetch((typeof url === "function" ? url() : url) + path, {
      ...(json !== undefined && { method: "POST", body: JSON.stringify(json) }),
      ...init,
      headers: {
        ...(json !== undefined && { "content-type": "application/json" }),
        ...headers,
        ...init.headers,
      },
    });

  async function succeed(path, init) {
    const response = await request(path, init);
    if (!response.ok) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
    return response;
  }
  const json = async (path, init) => (await succeed(path, init)).json();

  function thread(id = newId()) {
    const path = `/threads/${encodeURIComponent(id)}`;
    const input = (content, extra) => ({
      threadId: id,
      messages: [{ role: "user", content }],
      ...extra,
    });

    /** One turn, whose stream is checked: `{answer, calls, activities(type), events, last}`. */
    async function ask(content, extra = {}, init = {}) {
      const response = await succeed("/runs", { json: input(content, extra), ...init });
      const events = (await readFrames(response)).map(({ event }) => event);
      await checkStream(events);
      return summariseTurn(events);
    }

    /** One tool as a slash command: `{text, stored: {field: name}}`, with `error` and `detail` if it failed. */
    async function attempt(tool, parameters = {}) {
      const written = Object.entries(parameters).filter(([, value]) => value !== undefined);
      const command = [
        `/${tool}`,
        ...written.map(([name, value]) => `${name}=${JSON.stringify(value)}`),
      ];
      const { calls, last } = await ask(command.join(" "));
      return calls[0] ?? Promise.reject(new Error(JSON.stringify(last)));
    }

    return {
      id,
      path,
      ask,
      attempt,
      /** Like `attempt`, but a failure throws. */
      async call(tool, parameters) {
        const result = await attempt(tool, parameters);
        if (result.error) throw new Error(`${tool} failed: ${result.text}`);
        return result;
      },
      /** The unread response of a run. */
      start: (content, extra = {}, init = {}) =>
        request("/runs", { json: input(content, extra), ...init }),
      read: () => json(path),
      turns: async () => (await json(`${path}/turns`)).history,
      map: () => json(`${path}/map`),
      values: async () => (await json(`${path}/values`)).values,
      value: async (name) => (await json(`${path}/state/${name}`)).value,
      /** A table's rows, or the properties of a layer's features. */
      async rows(name) {
        const value = await this.value(name);
        return Array.isArray(value)
          ? value
          : (value.features ?? [value]).map((feature) => feature.properties);
      },
      /** `upload("a.csv", "x,y\n1,2")`, or `upload(pathOfAFile)`. */
      async upload(name, content, fields = {}) {
        const body = new FormData();
        for (const [field, value] of Object.entries(fields)) body.set(field, value);
        body.set(
          "file",
          content === undefined ? await openAsBlob(name) : new Blob([content]),
          basename(name),
        );
        return json(`${path}/files`, { method: "POST", body });
      },
    };
  }

  return { request, json, thread };
}
