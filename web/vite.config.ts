import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { defineConfig } from 'vite';

const outDir = fileURLToPath(new URL('../dist/web', import.meta.url));

// The server sends these as they are, and so spends no time compressing.
function gzipAssets(): void {
  for (const name of readdirSync(`${outDir}/assets`)) {
    writeFileSync(`${outDir}/assets/${name}.gz`, gzipSync(readFileSync(`${outDir}/assets/${name}`), { level: 9 }));
  }
}

export default defineConfig({
  base: './',
  build: {
    outDir,
    emptyOutDir: true,
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
  },
  plugins: [{ name: 'gzip-assets', writeBundle: gzipAssets }],
});
