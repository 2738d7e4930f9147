// Uploads zips, and says what came of each.
import {$, TENANT, element, failure, post, problemItem, requireShownTenant, url, whose} from './common.js';
import {refresh} from './live.js';

let uploads = Promise.resolve();

const outcome = ({name, number, status, added}) => added
  ? `Stored ${name} as version ${number}, which is ${status.toLowerCase()}.`
  : `Nothing new: version ${number} of ${name} has the same content, and is ${status.toLowerCase()}.`;

function upload(file) {
  const item = $('results').appendChild(element('li', {}, `Uploading ${file.name} to ${whose(TENANT)}…`));
  const fail = error => item.replaceChildren(
    element('p', {className: 'error'}, error.problems?.length ? `${file.name} was refused.` : failure(`Uploading ${file.name}`, error)),
    element('ul', {}, ...(error.problems ?? []).map(problemItem)));
  try {
    requireShownTenant();
  } catch (error) {
    return fail(error);
  }
  uploads = uploads.then(() => post(url('api/versions'), file))
    .then(versions => item.replaceChildren(`${file.name}: ${versions.map(outcome).join(' ')}`), fail)
    .then(() => void refresh());
}

$('target').textContent = whose(TENANT);
$('zip').onchange = () => {
  [...$('zip').files].forEach(upload);
  $('zip').value = '';
};
$('drop').ondragover = event => event.preventDefault();
$('drop').ondrop = event => {
  event.preventDefault();
  [...event.dataTransfer.files].forEach(upload);
};
