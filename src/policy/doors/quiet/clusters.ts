import { valuesOf } from '../strict-flags.js';
import { type Check, noOperands, type QuietForms } from './form.js';

const kubectl: Check = (read) =>
  !read.operands.some((word) => /secret/i.test(word)) &&
  valuesOf(read, '--output').every((format) => /^(wide|name|json|yaml|(jsonpath|custom-columns)=.*)$/s.test(format));

const CLUSTER = '-n,--namespace= --context= -A,--all-namespaces -l,--selector= -o,--output=';

export const CLUSTERS: QuietForms = {
  'kubectl get|describe|top|events|explain|version|api-resources': {
    flags: `${CLUSTER} --field-selector= --sort-by= --show-labels --no-headers -w,--watch --client -oyaml -ojson -owide -oname --ignore-not-found --containers -L,--label-columns=`,
    check: kubectl,
  },
  'kubectl logs': {
    flags: `${CLUSTER} -c,--container= --tail= --since= -f,--follow -p,--previous --timestamps --all-containers --prefix --since-time=`,
    check: kubectl,
  },
  'kubectl wait': { flags: `${CLUSTER} --for= --timeout= --all`, check: kubectl },
  'kubectl rollout status|history': { flags: `${CLUSTER} --timeout=`, check: kubectl },
  'kubectl cluster-info': { flags: '--context=', check: noOperands },
  'kubectl auth can-i|whoami': { flags: `${CLUSTER} --list`, check: kubectl },
  'kubectl config current-context|get-contexts': { flags: '' },
  'helm list|ls|history': {
    flags: '-n,--namespace= -A,--all-namespaces -a,--all -q,--short --max= --kube-context= -o,--output=',
  },
};
