import { request as httpRequest } from "node:http";
import { describe, expect, test } from "vitest";
import { startApp, useApp } from "../support/app.ts";
import { createClient } from "../support/client.ts";
import { PROBE } from "../support/scripted-app.ts";

const basic = (name, password) => ({ authorization: `Basic ${btoa(`${name}:${password}`)}` });

/** `fetch` will not send a Host of our choosing. */
const statusWith = (url, headers, method = "GET") =>
  new Promise((resolve, reject) => {
    httpRequest(url, { method, headers }, (response) => resolve(response.resume().statusCode))
      .on("error", reject)
      .end();
  });

describe("with no login", () => {
  const app = useApp({
    CORS_ORIGINS: "https://friend.example",
    ALLOWED_HOSTS: "box.example",
    MAX_BODY_MB: "1",
  });

  test.each([
    [{}, 200],
    [{ host: "localhost:8765", origin: "http://localhost:8765" }, 200],
    [{ host: "box.example" }, 200],
    [{ origin: "https://friend.example", "sec-fetch-site": "cross-site" }, 200],
    [{ "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" }, 200],
    [
      {
        host: "rebound.example",
        origin: "http://rebound.example",
        "sec-fetch-site": "same-origin",
      },
      403,
    ],
    [{ origin: "https://other.example" }, 403],
    [{ origin: "null" }, 403],
    [{ origin: "http://localhost:3000", "sec-fetch-site": "same-site" }, 403],
    [{ "sec-fetch-site": "cross-site", "sec-fetch-dest": "image" }, 403],
  ])("a request with %j gets %i", async (headers, status) => {
    expect(await statusWith(`${app.url}/threads`, headers)).toBe(status);
  });

  test("another site's form cannot start a run", async () => {
    expect(
      await statusWith(
        `${app.url}/runs`,
        { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" },
        "POST",
      ),
    ).toBe(403);
  });

  test("an invited origin passes preflight", async () => {
    const headers = { origin: "https://friend.example", "access-control-request-method": "POST" };
    const response = await app.request("/runs", { method: "OPTIONS", headers });
    expect([response.status, response.headers.get("access-control-allow-origin")]).toEqual([
      204,
      headers.origin,
    ]);
  });

  test.each([
    ["{nope", 400, "invalid_json"],
    [`${"[".repeat(50_000)}${"]".repeat(50_000)}`, 422, "too_deep"],
    [JSON.stringify("x".repeat(1_100_000)), 413, "too_large"],
  ])("a bad body is refused in words: case %#", async (body, status, error) => {
    const response = await app.request("/runs", { method: "POST", body });
    expect([response.status, (await response.json()).error]).toEqual([status, error]);
  });

  test("the API reference needs no other host", async () => {
    await import("../../scripts/copy-reference.ts");
    const html = await (await app.request("/docs")).text();
    expect(html).not.toMatch(/https?:/);
    for (const [, path] of html.matchAll(/(?:src|href)="(\/[^"]+)"/g))
      expect((await app.request(path)).status).toBe(200);
  });

  test("an address that others can reach is refused", async () => {
    await expect(startApp({ HOST: "0.0.0.0" })).rejects.toThrow(/AUTH_USERS.*AUTH=off/);
  });
});

describe("with logins", () => {
  const app = useApp({
    ...PROBE,
    AUTH_USERS: "owner:first:secret, other:second,slowed:third",
    AUTH_HEADER: "X-Forwarded-User",
    AUTH_TRUSTED_PROXIES: "127.0.0.0/8",
  });
  const as = (headers) => createClient(() => app.url, headers);
  const owner = as(basic("owner", "first:secret"));
  const other = as(basic("other", "second"));
  const userOf = async (headers) => (await (await as(headers).request("/workbench")).json()).user;

  test("every documented route refuses a stranger, and hides a thread from another user", async () => {
    const thread = owner.thread();
    const { runId } = await thread.ask("/scatter points=3");
    const before = await Promise.all([thread.read(), thread.map()]);
    const fillers = {
      id: thread.id,
      runId,
      name: "points_1",
      key: "points_1",
      toolset: "probe",
      z: 0,
      x: 0,
      y: 0,
    };
    const point = { type: "Point", coordinates: [1, 2] };
    const upload = new FormData();
    upload.set("file", new Blob(["a,b\n1,2"]), "a.csv");
    // One body that every route finds valid, so that it gets as far as asking whose thread it is.
    const json = {
      ...before[1],
      ...point,
      geometry: point,
      geojson: point,
      turns: 0,
      sql: "FROM points_1",
      format: "csv",
      title: "mine",
      table: "points_1",
      rows: [0],
    };

    const { paths } = await owner.json("/openapi.json");
    const open = [];
    let hidden = 0;
    for (const [template, operations] of Object.entries(paths)) {
      for (const method of Object.keys(operations).map((name) => name.toUpperCase())) {
        const path = template.replace(/\{(\w+)\}/g, (_, name) => fillers[name] ?? "any");
        const body = template.endsWith("/files") ? { body: upload } : { json };
        const init = { method, ...(/^P/.test(method) && body) };
        if ((await as({}).request(path, init)).status !== 401) open.push(`${method} ${template}`);
        if (!template.startsWith("/threads/{id}")) continue;
        // Or some would make the other user a thread of that name.
        init.headers = { "if-match": "*" };
        let response = await other.request(path, init);
        // A route with a strict body refuses the fields that are meant for others.
        if (response.status === 422) response = await other.request(path, { method, json: {} });
        expect([method, template, response.status, (await response.json()).error]).toEqual([
          method,
          template,
          404,
          "not_found",
        ]);
        hidden++;
      }
    }
    expect(open.filter((route) => !/\/health$|\/auth\/session$/.test(route))).toEqual([]);
    expect(hidden).toBeGreaterThan(20);
    expect((await other.json("/threads")).total).toBe(0);
    expect(await Promise.all([thread.read(), thread.map()])).toEqual(before);
  });

  test.each([
    "/",
    "/api/threads",
    "/docs",
    "/openapi.json",
    "/metrics",
    "/threads/health",
    "/api/threads/x/state/mcp/health",
  ])("%s needs a login too", async (path) => expect((await as({}).request(path)).status).toBe(401));

  test("a cookie signs in until it is signed out", async () => {
    const response = await as({}).request("/auth/session", {
      json: { username: "other", password: "second" },
    });
    const [set] = response.headers.getSetCookie();
    expect(set).toMatch(/HttpOnly.*SameSite=Lax/);
    const cookie = set.split(";")[0];
    expect(await userOf({ cookie })).toBe("other");
    await as({ cookie }).request("/auth/session", { method: "DELETE" });
    expect(await userOf({ cookie })).toBeUndefined();
  });

  test("failed attempts are slowed, even for the right password", async () => {
    const statuses = [];
    for (const password of ["a", "b", "c", "d", "e", "third"]) {
      statuses.push((await as(basic("slowed", password)).request("/threads")).status);
    }
    expect(statuses).toEqual([401, 401, 401, 401, 401, 429]);
    expect((await as(basic("nobody", "")).request("/threads")).status).toBe(401);
  });

  test("a user cannot point the server at a model address of their own", async () => {
    const forwardedProps = { model: { model: "openai:x", baseUrl: app.env.OLLAMA_BASE_URL } };
    expect((await owner.thread().start("hi", { forwardedProps })).status).toBe(403);
  });

  test("a token outlives a restart but not its password, and only a trusted proxy names a user", async () => {
    const tokens = await Promise.all(
      [owner, other].map((user) => user.json("/auth/token", { method: "POST" })),
    );
    expect(tokens[0]).toMatchObject({
      token_type: "bearer",
      username: "owner",
      expires_in: 86_400,
    });
    const [kept, changed] = tokens.map(({ access_token }) => ({
      authorization: `Bearer ${access_token}`,
    }));
    const proxied = { "x-forwarded-user": "signed-on" };
    expect(await Promise.all([kept, changed, proxied].map(userOf))).toEqual([
      "owner",
      "other",
      "signed-on",
    ]);

    await app.restart({
      AUTH_USERS: "owner:first:secret,other:new",
      AUTH_TRUSTED_PROXIES: "192.0.2.1",
    });
    expect(await Promise.all([kept, changed, proxied].map(userOf))).toEqual([
      "owner",
      undefined,
      undefined,
    ]);
  });
});
