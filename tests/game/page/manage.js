import assert from "node:assert/strict";
import { test } from "node:test";
import { put } from "../support/folder.js";
import { serve } from "../support/server.js";
import { devices, markup, Visitor } from "../support/visitor.js";

for (const device of Object.keys(devices)) {
  test(`an administrator runs the project on a ${device}`, async (t) => {
    const server = await serve(t, { threshold: 0.75 });
    const [admin, player] = [await server.admin(), await server.signUp(markup)];
    await player.play(Infinity, ({ item, truth }) => ({ species: item % 4 ? [truth] : [truth, 1 + (truth % 6)] }));
    await admin.post("/api/refit");
    const you = await Visitor.open(t, server, device);
    const { page } = you;
    await you.logsIn("admin", server.adminPassword);
    await you.inspects("Over time");

    await you.follow("Queue");
    await you.inspects("The experts' queue");
    await page.locator(".tile").first().click();
    await you.inspects("Why");
    await you.sees(`${markup} said`);
    await you.picks((await you.cards()).right);
    const title = () => page.locator("h1").textContent();
    const first = await title();
    await you.finishes(() => you.press("Save and next"));
    await you.reaches("Why");
    assert.notEqual(await title(), first);
    await you.finishes(() => you.press("Back to the players"));
    await you.sees("Sent back");
    await you.follow("Spot check");
    await you.inspects("Spot check");
    await you.picks((await you.cards()).right);
    await you.press("Send");
    await you.sees("Experts agreed with 1 of 1");
    await you.press("I cannot tell");
    await you.sees("could not tell on 1");
    await you.follow("Progress");
    await you.sees("Experts agreed with 1 of 2");
    await you.follow("Pictures");
    await page.getByLabel("Status").selectOption("known");
    await you.finishes(() => you.press("Show"));
    await you.inspects("Pictures");
    assert.equal(await page.locator(".tile").count(), 2);
    await you.follow("By species");
    await you.inspects("By species");
    await you.follow("Quercus ilex");
    await you.sees("Likeliest species: Quercus ilex");
    await you.type("Part of the file", "0002");
    await you.finishes(() => you.press("Show"));
    await you.reaches("Pictures");
    assert.equal(await page.locator(".tile").count(), 1);
    await you.follow("Confusions");
    await you.inspects("The most confused pairs");
    await page.getByRole("link", { name: "See their pictures" }).first().click();
    await you.sees(/Likeliest species: .* or /);

    await you.follow("Project");
    await you.type("The name that goes", "rubrum");
    await you.press("Acer rubrum");
    await you.type("The name that stays", "opalus");
    await you.press("Acer opalus");
    await you.press("Merge");
    await you.sees(/votes of Acer rubrum go to Acer opalus. .*will get another label/);
    await you.press("Yes, merge the species");
    await you.sees("Acer rubrum is now Acer opalus");
    put(server.flags.data, "items/IMG_0042.MOV", "a film");
    await you.press("Look now");
    await you.sees("New: 0 pictures");
    await you.sees("It is not a JPEG");
    await you.press("Load priors.csv");
    await you.sees("the file lacked 0");
    await you.inspects("The project");
    for (const [label, name] of Object.entries({ Labels: /^labels.csv$/, "Download a backup": /^backup-.*db$/ })) {
      const [download] = await Promise.all([page.waitForEvent("download"), you.follow(label)]);
      assert.match(download.suggestedFilename(), name);
    }
    await you.follow("Log");
    await you.inspects("Log");
    await you.sees("Merged Acer rubrum into Acer opalus");

    await you.follow("Players");
    await you.inspects("Players");
    await you.press(markup);
    await you.inspects(markup);
    await you.press("Ban");
    await you.sees(/24 votes of .* will be set aside. .*will open again/);
    await you.press("Yes, ban the account");
    await you.sees("Banned.");
    const them = await Visitor.open(t, server, device);
    await them.logsIn(markup);
    await them.sees("This account is banned");
    await you.press(markup);
    await you.press("Erase");
    await you.press("Yes, erase the account");
    await you.sees("1 of 1 shown");
  });
}

test("an administrator draws an audit, and an expert works through it", async (t) => {
  const server = await serve(t);
  const you = await Visitor.open(t, server, "phone");
  await you.logsIn("admin", server.adminPassword);
  await you.follow("Audit");
  await you.inspects("Draw an audit");
  await you.page.getByLabel("What you want to publish").selectOption("counts");
  await you.page.getByLabel("Pictures to draw").fill("1");
  await you.press("Draw");
  await you.follow("Name them");
  await you.sees("The audit has 1 picture to go");
  await you.picks((await you.cards()).right);
  await you.finishes(() => you.press("Send"));
  await you.follow("Audit");
  await you.sees("with a 95% interval");
});
