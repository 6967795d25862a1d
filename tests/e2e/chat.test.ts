import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { accessibilityFaults, ask, PHONE, send } from "../support/browser.ts";
import { lacks } from "../support/needs.ts";
import { calling } from "../support/scripted-app.ts";
import {
  button,
  columnOf,
  expectTexts,
  gate,
  messageBox,
  panelOf,
  threadIdOf,
  useWorkbench,
} from "../support/workbench.ts";

describe.skipIf(lacks("chromium"))("the chat", () => {
  let folder;
  const { app, model, open, withDepots } = useWorkbench(async (scripted) => {
    folder = await mkdtemp(join(tmpdir(), "plumbline-page-"));
    const CONFIG_FILE = join(folder, "plumbline.json");
    const clerk = { description: "A clerk", prompt: "Keep the ledger." };
    await writeFile(CONFIG_FILE, JSON.stringify({ agents: { clerk } }));
    return { ...scripted.env, CONFIG_FILE };
  });
  afterAll(() => rm(folder, { recursive: true }));

  test("folds steps into a timed line that opens on SQL, previews and errors", async () => {
    const page = await open(await withDepots(), {
      permissions: ["clipboard-read", "clipboard-write"],
    });
    const sql = "SELECT name, geometry FROM depots WHERE crates > 100";
    model.script(
      calling("query", { sql: "SELECT boxes FROM depots" }),
      calling("query", { sql, title: "Large depots" }),
      "These are the **larger** ones.",
    );
    await ask(page, "Which depots are large?");
    await page.reload();

    const turn = page.getByRole("article", { name: "Turn 1" });
    await expectTexts(turn.locator(".prose strong"), ["larger"]);
    await turn.getByRole("button", { name: /^Large depots 2 points/ }).waitFor();
    expect(await turn.getByText(sql).count()).toBe(0);
    await turn.getByRole("button", { name: /^2 steps · 1 failed · [\d.]+ s$/ }).click();
    await turn.getByText(sql).waitFor();
    expect(await turn.locator("p.step-failure").textContent()).toContain("boxes");
    await expectTexts(turn.getByRole("cell"), ["Alfama", "Chiado"]);
    expect(await accessibilityFaults(page)).toEqual([]);

    await button(turn, "Copy the answer").click();
    await page.getByText("Copied").waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
      "These are the **larger** ones.",
    );
  });

  test("streams, stops, goes on from there, and retries or edits in a branch that leaves the original", async () => {
    const page = await open();
    const look = calling("query", { sql: "SELECT name FROM us_states", scratch: true });
    model.script(look, { text: "Let me think about", hang: true });
    const turn = await send(page, "A slow question");
    await turn.getByText("Let me think").waitFor();
    await button(page, "Stop").click();
    await turn.getByText("Stopped before it finished").waitFor();
    await expect.poll(() => model.abandoned).toBe(1);
    const original = threadIdOf(page);

    model.script("Taken up.");
    await page.reload();
    await button(turn, "Retry").click();
    await page.locator("[aria-busy=false]").getByText("Taken up.").waitFor();
    await expectTexts(page.locator(".question-text, .prose"), ["A slow question", "Taken up."]);
    await turn.getByRole("button", { name: /^1 step · / }).waitFor();
    expect([threadIdOf(page), await turn.locator(".result").count()]).toEqual([original, 0]);

    model.script("Second time lucky.");
    await button(turn, "Retry").click();
    await page.locator("[aria-busy=false]").getByText("Second time lucky.").waitFor();
    expect(threadIdOf(page)).not.toBe(original);
    await expect.poll(() => page.title()).toBe("A slow question (2) · Plumbline");

    model.script("A quick answer.");
    await button(page, "Edit and resend").click();
    await page.getByLabel("Edited question").fill("A quick question");
    await button(page, "Send as a new branch").click();
    await expectTexts(page.locator(".question-text, .prose"), [
      "A quick question",
      "A quick answer.",
    ]);
    await expect.poll(() => page.title()).toBe("A quick question · Plumbline");
    expect(await app.thread(original).turns()).toMatchObject([
      { question: "A slow question", status: "finished" },
    ]);
  });

  test("resumes a lost stream where it broke, and a running turn after a reload", async () => {
    const page = await open();
    const rest = gate();
    let resumedFrom;
    // The browser gets the stream only as far as its first piece of text, and then loses it.
    await page.route("**/api/runs", async (route) => {
      const response = await app.request("/runs", { json: route.request().postDataJSON() });
      let text = "";
      for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
        text += chunk;
        if (/TEXT_MESSAGE_CONTENT.*?\n\n/s.test(text)) break;
      }
      await route.fulfill({
        contentType: "text/event-stream",
        body: /^.*?TEXT_MESSAGE_CONTENT.*?\n\n/s.exec(text)[0],
      });
    });
    await page.route("**/events", (route) => route.abort());
    model.script({ text: "Every word comes just once.", until: rest.opened });
    const turn = await send(page, "Go on");
    await page.getByText("Connection lost").waitFor();

    page.on("request", (request) => {
      resumedFrom ??= request.headers()["last-event-id"];
    });
    await page.unroute("**/events");
    await page.getByText("Connection lost").waitFor({ state: "detached" });
    await expectTexts(turn.locator(".prose"), ["Every word comes just once."]);
    expect(resumedFrom).toBeDefined();

    await page.reload();
    await button(page, "Stop").waitFor();
    rest.open();
    await button(page, "Send").waitFor();
    await expectTexts(turn.locator(".prose"), ["Every word comes just once."]);
  });

  test("an ambiguous place is a question and no failed step", async () => {
    const page = await open();
    model.script(calling("get_place", { place_name: "Springfield" }), "Found it.");
    await ask(page, "Where is Springfield?");
    await page.getByRole("button", { name: /^1 step · [\d.]+ s$/ }).click();
    await page.getByText("Stopped to ask you.").waitFor();
    await button(page, "Springfield, Illinois, United States").click();
    await page.locator("[aria-busy=false]").getByText("Found it.").waitFor();
  });

  test("a question from the agent is buttons, which outlast a reload", async () => {
    const page = await open();
    const options = ["Springfield, Illinois", "Springfield, Missouri"];
    model.script(calling("ask_user", { question: "Which Springfield?", options }));
    await ask(page, "Pharmacies in Springfield");
    await page.reload();
    await expectTexts(
      page.getByRole("group", { name: "Which Springfield?" }).getByRole("button"),
      options,
    );

    model.script("Noted.");
    await button(page, options[0]).click();
    await page.getByText("Noted.").waitFor();
    expect(JSON.stringify(model.requests.at(-1).messages.slice(-2))).toContain(options[0]);
    expect(await button(page, options[1]).count()).toBe(0);
    await page.getByRole("article", { name: "Turn 1" }).getByText("Which Springfield?").waitFor();
  });

  test("a failure names its cause, and a message that was not taken is kept", async () => {
    const page = await open();
    model.script({ status: 401, body: { error: { message: "Incorrect API key" } } });
    const turn = await ask(page, "Anything");
    expect(await turn.getByRole("alert").textContent()).toMatch(/key/);

    await page.route("**/api/runs", (route) => route.abort());
    await messageBox(page).fill("A long and careful question");
    await page.keyboard.press("Enter");
    await page.getByText("server is not answering").waitFor();
    await expect.poll(() => messageBox(page).inputValue()).toBe("A long and careful question");
    expect(await page.getByRole("article").count()).toBe(1);
    await page.reload();
    expect(await messageBox(page).inputValue()).toBe("A long and careful question");
  });

  test("completes tools, their parameters and the thread's data from the keyboard", async () => {
    const page = await open(await withDepots());
    await messageBox(page).press("/");
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.keyboard.type("show_l");
    await page.getByRole("option", { name: /^show_layer/, selected: true }).waitFor();
    await page.keyboard.press("Enter");
    await page.keyboard.press("Tab");
    await page.keyboard.type("@dep");
    await page.keyboard.press("Enter");
    expect(await messageBox(page).inputValue()).toBe("/show_layer layer=@state:depots ");
    await page.keyboard.press("Enter");
    await page.getByRole("article").getByText("is on the map").waitFor();

    const answerTo = async (text) => (await ask(page, text)).locator(".prose");
    await ask(page, '/query title="Full depots" sql="FROM depots WHERE crates > 100"');
    const styled = await answerTo("/show_layer layer=@state:rows color_by=crates breaks=[200]");
    await styled.getByText("Full depots is on the map").waitFor();
    await expectTexts(styled.getByRole("listitem"), ["Under 200: 1 row", "200 or more: 1 row"]);
    await (await answerTo("/show_layer layer=@state:rows color_by=x"))
      .getByText("Full depots has no")
      .waitFor();
    await (await answerTo('/query sql="FROM nowhere"')).getByText("rows_1").waitFor();
    await (await answerTo("/help")).getByText("/show_layer").waitFor();
    await (await answerTo("/help show_layer")).getByText("an earlier result").first().waitFor();
    for (const command of [
      "/show_layer",
      "/show_layer layer=nowhere",
      "/query",
      "/create_data_table",
    ]) {
      const answer = await (await answerTo(command)).textContent();
      expect(answer).toMatch(/type @|\/help/i);
      expect(answer).not.toMatch(/handle|@state:|[{}]/);
    }
  });

  test("a named agent is chosen under the message box, and stays with the thread", async () => {
    const page = await open();
    await button(page, "Agent: Plumbline").click();
    await page.getByRole("menuitemradio", { name: "clerk" }).click();
    model.script("At your service.");
    await ask(page, "Who are you?");
    expect(model.requests[0].messages[0].content).toContain("Keep the ledger.");
    await page.reload();
    await button(page, "Agent: clerk").waitFor();
  });

  test("words from a model or from data never become markup, a script link or a picture", async () => {
    const thread = app.thread();
    const markup = "<img src=x onerror=alert(origin)><b>bold</b>";
    await thread.upload("notes.csv", `note,author\n${markup},me\n`);
    const page = await open(thread);
    model.script(
      calling("query", { sql: "SELECT * FROM notes", title: markup }),
      `${markup} ![pixel](${model.url}/pixel.png) [run](javascript:alert(origin)) [docs](https://example.org/)`,
    );
    const turn = await ask(page, markup);
    await expectTexts(columnOf(page, 1), [markup]);
    await expectTexts(turn.getByRole("link"), ["docs"]);
    expect(await turn.locator(".prose").last().textContent()).toContain(markup);
    expect(await turn.or(panelOf(page)).locator("img, b").count()).toBe(0);
    expect(model.received.filter(({ url }) => url.pathname === "/pixel.png")).toEqual([]);
  });

  test("at 390 px in the dark, each pane fits and passes axe", async () => {
    const page = await open(await withDepots(), {
      viewport: PHONE,
      colorScheme: "dark",
      hasTouch: true,
      withMap: true,
    });
    const turn = await ask(page, '/query title="All depots" sql="SELECT * FROM depots"');
    const faults = async () => [
      ...(await accessibilityFaults(page)),
      ...(await page.evaluate(() =>
        [...document.querySelectorAll("button, textarea")]
          .filter((control) => !control.closest("[inert], table"))
          .filter((control) => control.getBoundingClientRect().right > innerWidth)
          .map((control) => `Off screen: ${control.outerHTML}`),
      )),
    ];
    expect(await faults()).toEqual([]);
    await turn.getByRole("button", { name: /^All depots/ }).tap();
    await panelOf(page).getByRole("cell", { name: "Belém" }).tap();
    expect(await faults()).toEqual([]);
    await button(page, "Zoom to the selection").tap();
    await page.getByRole("button", { name: "Map", exact: true, pressed: true }).waitFor();
    expect(await faults()).toEqual([]);
  });
});
