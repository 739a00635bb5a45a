import assert from "node:assert/strict";
import { test } from "node:test";
import { dataFolder, put } from "../support/folder.js";
import { photo, trees } from "../support/pictures.js";
import { eventually, password, serve } from "../support/server.js";
import { devices, markup, Visitor } from "../support/visitor.js";

for (const device of Object.keys(devices)) {
  test(`a newcomer plays on a ${device}`, async (t) => {
    const species = [...trees.slice(0, 5), markup];
    const data = dataFolder({ species });
    const rows = species.map((name, place) => `${name},Tree ${place},Look at <b>part</b> ${place}.\n`);
    put(data, "species.csv", `label,common_name,note\n${rows.join("")}`);
    const server = await serve(t, { data, title: "Trees <i>of</i> Kew" });
    const admin = await server.admin();
    const you = await Visitor.open(t, server, device);
    const { page } = you;
    await you.inspects("Learn a few species");
    await you.sees("Trees <i>of</i> Kew");
    await you.type("Name, which", "admin");
    await you.type("Password, of", password);
    await you.press("Start playing");
    await you.sees("is taken");
    await you.type("Name, which", markup);
    await you.press("Start playing");
    await you.inspects("Welcome");
    assert.equal(await page.title(), `Welcome, ${markup} · Trees <i>of</i> Kew`);
    await you.follow("Identify");
    await you.inspects("Train first");
    await you.follow("Answers");
    await you.inspects("No answers yet");

    await you.follow("Train");
    await you.inspects("Which species is this?");
    const length = async () => Number((await you.text(".meter span")).split(" of ")[1]);
    const planned = await length();
    const { name, wrong } = await you.cards();
    await you.picks(wrong);
    await you.reaches(`That was ${name}`);
    await you.inspects("That was");
    assert.equal(await page.locator(".lesson img").count(), 2);
    assert.match(await you.text(".lesson .right"), new RegExp(`Tree ${species.indexOf(name)}Look at <b>part</b>`));
    await you.finishes(() => you.keys("Enter"));
    assert.equal(await length(), planned + 1);
    await you.picks((await you.cards()).right);
    await you.sees("+10");
    await you.answersRight();
    await you.inspects("Quiz done");
    await you.sees(`${planned} of ${planned + 1} right`);

    const same = await server.logIn(markup);
    while ((await same.get("/api/overview")).mastered < species.length) {
      await same.train();
    }
    await you.opens("identify");
    await you.inspects("Name this picture");
    await you.press("The picture to identify: zoom");
    await you.press("Zoom in");
    await you.inspects("The picture to identify");
    assert.ok(await page.locator(".zoom").evaluate((frame) => frame.scrollWidth > 1.5 * frame.clientWidth));
    await page.keyboard.press("Escape");
    await you.press("Practise");
    await you.answersRight();
    await you.inspects("Practice done");
    await you.press("Back to the picture");
    await you.reaches("Name this picture");
    await you.finishes(() => you.press("Skip"));
    await you.press("Search");
    await you.inspects("All species");
    await you.press("Not a species of this project");
    await you.finishes(() => you.press("Send"));
    await you.press("Search");
    await you.type("Name of a species", "acer");
    await you.press("Any Acer");
    await you.finishes(() => you.press("Send"));
    await you.keys("/");
    await page.keyboard.type("tree 4\n");
    await page.locator(".choice [aria-pressed=true]", { hasText: "Érable" }).waitFor();
    await you.finishes(() => you.keys("Enter"));
    for (let votes = 3; votes < 10; ++votes) {
      await you.sees(`${votes} of 10 today`);
      await you.votes();
    }
    await you.inspects("Today's goal is met");
    await you.sees("1 day in a row");
    await you.finishes(() => you.follow("Keep going"));
    await you.sees("10 today");
    await same.play(12);
    await page.reload();
    await you.reaches("Name this picture");
    await you.votes();
    await you.inspects("You have seen them all");
    const votes = await admin.sheet("votes");
    assert.equal(votes.length, 23);
    assert.ok(
      votes.every(({ on_screen }) => on_screen.includes("|")) && votes.some(({ label }) => label === "none of these"),
    );

    await (await server.signUp("bob")).play();
    await admin.post("/api/refit");
    await you.opens("news");
    await you.sees("Validated +50");
    await you.inspects("Your answers");
    await page.locator("#points").click();
    await you.inspects("Ranking");
    await you.sees(`${markup} (you)`);
    await you.follow("Collection");
    await you.inspects("Mastered");
    await you.follow("Home");
    await you.inspects("Hello");
    await you.sees(/of 24 pictures have a name. You helped with/);
    await you.follow("Your account");
    await you.inspects("Your account");
    await you.type("Your password", password);
    await you.press("Delete my account");
    await you.reaches("Learn a few species");
    assert.deepEqual(
      (await admin.get("/api/players")).players.map((player) => player.name),
      ["admin", "bob"],
    );
  });
}

test("a player compares a card with the picture, and changes and takes back an answer", async (t) => {
  const server = await serve(t, { threshold: 1 });
  const [admin, ann] = [await server.admin(), await server.signUp("ann")];
  await ann.task();
  const labels = async () => (await admin.sheet("votes")).map(({ label }) => label);
  const you = await Visitor.as(t, ann, "identify");
  const { name, wrong } = await you.cards();
  await you.picks(wrong);
  await you.finishes(() => you.press("Send"));
  assert.match(await you.text(".receipt"), /Waiting \+\d+/);
  await you.follow("Undo");
  await you.inspects("Change your answer");
  await you.press(`Compare with ${name}`);
  await you.inspects(name);
  await you.seesWhole(".viewer .zoom");
  assert.equal(await you.page.locator(".viewer").count(), 2);
  await you.press("Pick this one");
  await you.finishes(() => you.press("Send"));
  assert.deepEqual(await labels(), [name]);
  await you.finishes(() => you.follow("Undo"));
  await you.finishes(() => you.press("Take it back"));
  await you.sees("0 of 10 today");
  assert.deepEqual(await labels(), []);
});

test("each newly mastered species is announced once", async (t) => {
  const ann = await (await serve(t)).signUp("ann");
  const you = await Visitor.as(t, ann, "train");
  for (let told = ""; !told.includes("joins your collection"); told = await you.text("main")) {
    const more = you.page.getByRole("button", { name: /Next quiz|Train some more/ });
    const card = (await more.count()) > 0 ? more : (await you.cards()).right;
    await you.finishes(() => card.tap());
  }
  await ann.train();
  const { new_species } = await ann.get("/api/me");
  const known = (await ann.get("/api/skills")).skills.filter(({ mastered }) => mastered);
  assert.equal(new_species.length, known.length - 1);
  await you.opens("skills");
  await you.sees(`${new_species[0].name} and ${new_species.length - 1} more join your collection`);
  await you.sees(`${known.length} of 6 species mastered`);
  await you.settles();
  assert.deepEqual((await ann.get("/api/me")).new_species, []);
});

test("without scores, the cards are the species that the player knows, and the gallery has the others", async (t) => {
  const species = Array.from({ length: 70 }, (_, serial) => `Carex ${100 + serial}`);
  const server = await serve(t, { data: dataFolder({ items: 3, species, classified: false }) });
  const [admin, ann] = [await server.admin(), await server.signUp("ann")];
  await ann.task();
  const known = (await ann.get("/api/skills")).skills.filter(({ right }) => right >= 2);
  const you = await Visitor.as(t, ann, "identify");
  await you.inspects("Name this picture");
  assert.deepEqual(
    await you.page.locator(".choice .species").allTextContents(),
    known.map((skill) => skill.species.name).sort(),
  );
  await you.finishes(() => you.press("Not one that I know"));
  assert.deepEqual(await admin.sheet("votes"), []);
  await you.press("Gallery");
  await you.sees("60 of 70 shown");
  await you.press("Show more");
  await you.press("Carex 169");
  await you.seesWhole(".choice [aria-pressed=true]");
  await you.finishes(() => you.press("Send"));
  assert.equal((await admin.sheet("votes"))[0].label, "Carex 169");
});

for (const device of Object.keys(devices)) {
  test(`a player goes through an observation's photos on a ${device}`, async (t) => {
    const data = dataFolder({ items: 0, classified: false });
    ["a", "b", "c"].forEach((name, serial) => put(data, `items/${name}.jpg`, photo(trees[serial], 9)));
    put(data, "observations.csv", "picture,item\na.jpg,tree\nb.jpg,tree\nc.jpg,tree\n");
    const server = await serve(t, { data });
    const ann = await server.signUp("ann");
    await ann.train();
    const you = await Visitor.as(t, ann, "identify", device);
    await you.sees("Photo 1 of 3");
    await you.inspects("Name this picture");
    await (device === "phone" ? you.swipes(".strip") : you.keys("ArrowRight"));
    await you.sees("Photo 2 of 3");
    const hasLanded = (strip) => Math.abs(strip.scrollLeft - strip.clientWidth) < 1;
    await eventually(() => you.page.locator(".strip").evaluate(hasLanded));
    await you.press("Next photo");
    await you.sees("Photo 3 of 3");
    await you.keys("+");
    await you.page.locator(".zoom img[src$='photo=2&size=zoom']").waitFor();
  });
}

test("when the server is away, the page says so and the answer can be sent again", async (t) => {
  const server = await serve(t);
  const ann = await server.signUp("ann");
  await ann.train();
  const you = await Visitor.as(t, ann, "identify", "desktop");
  await you.picks((await you.cards()).right);
  await server.stop();
  await you.press("Send");
  await you.sees("cannot be reached");
  await server.start({ port: new URL(server.url).port });
  await you.finishes(() => you.press("Send"));
  assert.equal((await (await server.admin()).sheet("votes")).length, 1);
});
