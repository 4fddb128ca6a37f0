import { render } from 'preact';
import { App } from './shell/app';
import './shell/text-decoder-fix';
import { applyTheme } from './shell/theme';
import './styles/tokens.css';
import './styles/base.css';
import './styles/layout.css';
import './styles/components.css';
import './styles/figures.css';
import './styles/articles.css';

applyTheme();
render(<App />, document.getElementById('app') ?? document.body);
