import { createVerify, generateKeyPairSync } from "node:crypto";
import { startLoopback } from "./loopback.ts";

const STRING = String.raw`'((?:[^'\\]|\\['\\])*)'`;
const QUERY = new RegExp(
  `^(?:\\(?name contains ${STRING}(?: or fullText contains ${STRING}\\))? and )?(?:${STRING} in parents and )?trashed=false$`,
);
const PAGE = 2;

const fault = (code, reason) =>
  Response.json({ error: { code, message: reason, errors: [{ reason }] } }, { status: code });

/**
 * Drive v3 and Google's token service. All of `files` lie on a shared drive, and lists come in
 * short pages. A file is `{id, name, mimeType, parent?, body?, exports?, permissions?}`.
 */
export async function startFakeDrive(files) {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const state = { rateLimited: 0 };

  async function token(request) {
    const [header, claims, signature] = new URLSearchParams(await request.text())
      .get("assertion")
      .split(".");
    const { aud, scope } = JSON.parse(Buffer.from(claims, "base64url"));
    const isSigned = createVerify("RSA-SHA256")
      .update(`${header}.${claims}`)
      .verify(publicKey, signature, "base64url");
    if (!isSigned || aud !== request.url || !scope.endsWith("drive.readonly"))
      return fault(400, "invalid_grant");
    return Response.json({ access_token: "granted", expires_in: 3600 });
  }

  function paged(key, items, query) {
    const from = Number(query.get("pageToken"));
    const hasMore = from + PAGE < items.length && query.get("fields").includes("nextPageToken");
    return Response.json({
      [key]: items.slice(from, from + PAGE),
      ...(hasMore && { nextPageToken: String(from + PAGE) }),
    });
  }

  function list(query) {
    const parts = query.get("q").match(QUERY);
    if (!parts) return fault(400, "invalid");
    const [name, text, parent] = parts
      .slice(1)
      .map((part) => part?.replace(/\\(.)/g, "$1").toLowerCase());
    const found = files.filter(
      (file) =>
        query.get("includeItemsFromAllDrives") &&
        (!parent || (file.parent ?? "shared") === parent) &&
        (!name ||
          file.name.toLowerCase().includes(name) ||
          (text && file.exports?.["text/plain"]?.includes(text))),
    );
    return paged(
      "files",
      found.map(({ id, name, mimeType }) => ({ id, name, mimeType })),
      query,
    );
  }

  const server = await startLoopback((request) => {
    const { pathname, searchParams: query } = new URL(request.url);
    if (pathname === "/token") return token(request);
    if (request.headers.get("authorization") !== "Bearer granted") return fault(401, "authError");
    if (state.rateLimited-- > 0) return fault(403, "userRateLimitExceeded");
    const [id, part] = pathname.split("/").slice(4);
    if (!id) return list(query);
    const file = files.find((known) => known.id === id);
    if (!file || (part !== "export" && !query.get("supportsAllDrives")))
      return fault(404, "notFound");
    const { body, exports, permissions, ...metadata } = file;
    if (part === "permissions")
      return permissions
        ? paged(part, permissions, query)
        : fault(403, "insufficientFilePermissions");
    const content = part === "export" ? exports?.[query.get("mimeType")] : query.get("alt") && body;
    if (content) return new Response(content);
    return part ? fault(403, "exportSizeLimitExceeded") : Response.json(metadata);
  });

  const account = {
    client_email: "reader@project.example",
    private_key: privateKey.export({ type: "pkcs8", format: "pem" }),
  };
  const env = {
    GOOGLE_SERVICE_ACCOUNT_INFO: JSON.stringify(account),
    GOOGLE_DRIVE_FOLDER_ID: "shared",
    GOOGLE_DRIVE_URL: server.url,
    GOOGLE_TOKEN_URL: `${server.url}/token`,
  };
  return Object.assign(state, server, { env });
}
