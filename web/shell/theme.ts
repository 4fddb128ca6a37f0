// Light or dark: as the system says, until someone chooses.
import { signal } from '@preact/signals';

const system = matchMedia('(prefers-color-scheme: dark)');
export const dark = signal(false);

export function applyTheme(): void {
  const theme = localStorage.getItem('theme') ?? (system.matches ? 'dark' : 'light');
  document.documentElement.dataset.theme = theme;
  dark.value = theme === 'dark';
}

export function toggleTheme(): void {
  if (dark.value !== system.matches) localStorage.removeItem('theme');
  else localStorage.setItem('theme', dark.value ? 'light' : 'dark');
  applyTheme();
}

system.addEventListener('change', applyTheme);
