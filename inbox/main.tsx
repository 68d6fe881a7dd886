import { render } from 'preact';
import { App } from './app.js';
import { connect } from './live/connection.js';

render(<App />, document.body);
connect();
