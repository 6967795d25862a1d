import fc from "fast-check";
import { expect, test } from "vitest";
import { withoutSecrets } from "../../src/base/addresses.ts";
import { createSecretMemory, Secrets } from "../../src/state/secrets.ts";

/** Each secret is written `«so»`. */
test.each([
  "https://a.example/x.csv?jwt=«e30.e30.x-y_z»&format=csv&appid=«12»",
  "Load https://a.example/x?code=«4/0Ab», then https://b.example/y?PW=«hunter2».",
  "(see [this](https://a.example/x?sv=«2024»&sig=«a%2Bb%3D»))",
  "https://«ana:p@ss»@a.example/x and postgres://«ana:pass»@db/gis",
  "a.example/x.csv?pin=«1234»",
  "https://a.example/x?«bare-key»",
  "https://a.example/x?download#access_token=«abc»",
  "https://a.example/x?a=«1»&amp;key=«abc»",
  `/load_url url="https://a.example/FeatureServer/0/query?where=a = 'b'&outFields=*&token=«abc»"`,
  "/load_url url=http://[::1]:8080/x?k=«a'b»",
  "SELECT 1 WHERE link IN ('https://a.example/?k=«1»','b')",
  "https://a.example/x?q=https://b.example/?key=«abc»",
  "https://a.example/x?id=«7»",
  "https://drive.google.com/uc?id=7&export=download&resourcekey=«abc»",
  "https://a.example/resource/ab.csv?$limit=5&%24where=a>1&$$app_token=«abc»",
  "https://a.example/ows?service=WFS&typeNames=roads&authkey=«abc»",
  "https://worldview.earthdata.nasa.gov/?v=1,2,3,4&l=a(hidden)&t=2026",
  "Is https://a.example/R&D/x.csv#top any good? Ask ana@a.example. R&D=5, a?b=c",
])("%s", (written) => {
  const text = written.replace(/[«»]/g, "");
  expect(withoutSecrets(text)).toBe(written.replace(/«.*?»/g, "REMOVED"));
});

test("whatever is hidden comes back exactly, and hiding twice changes nothing", () => {
  const secrets = new Secrets(createSecretMemory(), "ana");
  const piece = fc.constantFrom(..."?&#=/.,)'@:ab1", "jwt=", "format=", "%20");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 14 }), (pieces) => {
      const address = `https://a.example/${pieces.join("")}`;
      const hidden = secrets.hide(address);
      expect([secrets.hide(hidden), secrets.reveal(hidden)]).toEqual([hidden, address]);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("a secret goes back only to its own host, for its own user", () => {
  const memory = createSecretMemory();
  const ana = new Secrets(memory, "ana");
  const hidden = ana.hide("https://a.example/x?jwt=abc");
  expect(ana.reveal(hidden.replace("/x", "/y"))).toBe("https://a.example/y?jwt=abc");
  expect(ana.hide("https://a.example/x?jwt=abd")).not.toBe(hidden);
  for (const elsewhere of [
    hidden.replace("a.example", "b.example"),
    `https://b.example/?q=${hidden}`,
    `https://b.example/ ${hidden}`,
  ]) {
    expect(() => ana.reveal(elsewhere)).toThrow(/jwt in the address at b.example/);
  }
  expect(() => new Secrets(memory, "ben").reveal(hidden)).toThrow(/whole address again/);
});
