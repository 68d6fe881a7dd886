import { type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { needs } from './needs.js';

/** Chromium's path, or `undefined` for `test.skipIf`. */
export const CHROMIUM = needs(['chromium', 'chromium-browser', 'google-chrome'], 'apt-get install chromium');

/** A page in a headless browser that closes when the test ends. An uncaught error in the page fails the test. */
export async function openPage(options: BrowserContextOptions = {}): Promise<Page> {
  const browser = await chromium.launch({
    executablePath: CHROMIUM,
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
  });
  const uncaught: Error[] = [];
  onTestFinished(async () => {
    await browser.close();
    expect(uncaught).toEqual([]);
  });
  const context = await browser.newContext(options);
  context.setDefaultTimeout(20_000);
  context.on('weberror', (failure) => uncaught.push(failure.error()));
  return context.newPage();
}
