// What a reviewer reads of one version: what it grants, its differences, and its evaluation beside the baseline.
import {button, element, facts, muted, problemItem} from './common.js';
import {refresh, watch} from './live.js';
import {cut, download} from './viewer.js';

const heading = text => element('h4', {}, text);
const percent = rate => `${Math.round(rate * 100)}%`;
const row = (tag, cells) => element('tr', {}, ...cells.map(cell => element(tag, {}, ...[cell].flat())));

/** Each file has a box of its own, so that a long one cannot hide the next. Its name downloads its whole difference. */
function changes({diff = {}, patch = ''}, address) {
  const line = text => element({'+': 'ins', '-': 'del'}[text[0]] ?? 'span', {}, text);
  // A run of added or of removed lines is one element.
  const file = text => element('pre', {tabIndex: 0, className: 'diff'}, ...cut(text).match(/([+-])[^]*?\n(?!\1)|[^\n]*\n|[^\n]+/g).map(line));
  const names = Object.entries(diff).flatMap(([path, kind], index) =>
    [index > 0 && ', ', download(address('diff', {path}), path + '.diff', path), ` (${kind})`]);
  return [
    heading('Difference from what is released'),
    muted(...names, names.length === 0 && 'None.'),
    ...patch.split(/(?<=\n)(?=diff --git )/).filter(Boolean).map(file),
  ];
}

function result({outcome, shouldTrigger, offered, rank, triggerRate, loadedInstead = {}, failures = [], runs = []}) {
  const others = Object.entries(loadedInstead ?? {}).map(([name, count]) => `${name} (${count})`).join(', ');
  return [
    element('b', {className: outcome === 'PASSED' ? '' : 'error'}, outcome.toLowerCase()),
    muted(shouldTrigger && (offered ? `Offered${rank ? ' at rank ' + rank : ''}. ` : 'Not offered. '),
      runs.length > 0 && `Loaded in ${percent(triggerRate)} of ${runs.length} runs. `, others && `In its place: ${others}.`),
    ...failures.map(text => muted(text)),
    runs.some(run => run.output || run.verdicts?.length) && element('details', {}, element('summary', {}, 'Runs'),
      ...runs.flatMap(({output, verdicts = []}) => [output && element('pre', {tabIndex: 0}, cut(output)),
        ...verdicts.map(({assertion, passed, evidence}) => muted(`${passed ? 'Holds' : 'Fails'}: ${assertion} (${evidence})`))])),
  ];
}

function evaluation(report, take) {
  const {state, error, progress, model, cases, baseline, problems = []} = report ?? {};
  const both = [report, baseline].filter(Boolean);
  const compare = (name, value) => row('td', [name, ...both.map(value)]);
  return [
    heading('Evaluation'),
    state === 'running' ? muted(`Running: ${progress.runsDone} of ${progress.runs} runs, ${progress.tokens} tokens so far.`)
      : error ? element('p', {className: 'error'}, `The evaluation failed to run: ${error}`)
      : state === 'cancelled' ? muted('The evaluation was cancelled.') : !report && muted('None yet.'),
    cases && muted(state === 'done' ? '' : 'This is the earlier report. ', model ? `With the model ${model}.` : 'With no model: only the list was checked.'),
    element('ul', {}, ...problems.map(problem => problemItem({...problem, severity: problem.severity.toLowerCase(), place: problem.location}))),
    cases && element('table', {},
      row('th', ['Case', 'This version', baseline && (baseline.digest ? `Released (${baseline.version.slice(0, 12)})` : 'No skill')].filter(Boolean)),
      compare('All cases', each => `${each.outcome.toLowerCase()}, ${percent(each.passRate)} pass`),
      model && compare('Cost', each => `${each.runs} runs, ${each.tokens} tokens, ${each.time.slice(2).toLowerCase().replace(/(\.\d)\d+/, '$1')}`),
      ...cases.map(({prompt, shouldTrigger}, index) =>
        compare([prompt, !shouldTrigger && muted('Must not load the skill.')], each => result(each.cases[index])))),
    take && element('p', {}, state === 'running' ? button('Cancel', () => take('cancel-evaluation'), {className: 'cancel'})
      : button('Evaluate', () => take('evaluate'), {className: 'evaluate'})),
  ];
}

/** The part of a version that opens. `take` starts or cancels an evaluation, if the application can run one. */
export function review(address, open, take) {
  const [content, report] = [element('div', {}), element('div', {className: 'evaluation'})];
  const body = element('div', {}, content, report);
  let drawn;
  let view;
  const node = element('details', {open}, element('summary', {}, 'Difference, grants and evaluation'), body);
  node.ontoggle = () => {
    view ??= watch(body, () => address('detail'), ({evaluation: evaluated, ...detail}) => {
      // A diff is costly to make, so it is asked for often only while there is progress to show.
      view.rest = evaluated?.state === 'running' ? 0 : 10_000;
      const focused = report.contains(document.activeElement);
      report.replaceChildren(...evaluation(evaluated, take).filter(Boolean));
      if (focused) report.querySelector('button')?.focus();
      // An evaluation's progress must not scroll the diff back to its top.
      if (drawn === JSON.stringify(detail)) return;
      drawn = JSON.stringify(detail);
      const {grants, check = []} = detail;
      content.replaceChildren(...[grants && heading('Releasing it grants'),
        grants && facts({State: grants.state, Tools: grants.tools?.join(', ') || 'none', Bash: grants.bash ? 'yes' : 'no'}),
        check.length > 0 && heading('The author\'s check'), ...check.map(text => muted(text)), ...changes(detail, address)].filter(Boolean));
    });
    refresh();
  };
  return node;
}
