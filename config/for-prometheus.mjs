// Makes Prometheus's dashboard and rules from Graphite's, in which each query has its PromQL beside it.
import {readFileSync, writeFileSync} from 'node:fs';
import {parse, stringify} from 'yaml';

const folder = process.argv[2];

const dashboard = JSON.parse(readFileSync('grafana/dashboards/duet.json', 'utf8'), (key, value) => {
  if (key === 'target') return undefined;
  return {graphite: 'prometheus', Graphite: 'Prometheus'}[value] ?? value;
});
dashboard.uid += '-prometheus';
dashboard.templating.list = dashboard.templating.list.filter(variable => variable.name !== 'prefix');
writeFileSync(`${folder}/dashboard.json`, JSON.stringify(dashboard, null, 1) + '\n');

const groups = parse(readFileSync('grafana/provisioning/alerting/duet.yaml', 'utf8')).groups.map(group => ({
  name: group.name,
  rules: group.rules.map(rule => {
    const {type, params} = rule.data.at(-1).model.conditions[0].evaluator;
    return {
      alert: rule.uid.replace(/(?:^|-)(.)/g, (_, first) => first.toUpperCase()),
      expr: `(${rule.data[0].model.expr}) ${{gt: '>', lt: '<'}[type]} ${params[0]}`,
      for: rule.for,
      annotations: {summary: rule.title, description: rule.annotations.summary},
    };
  }),
}));
writeFileSync(`${folder}/rules.yaml`, '# Made by bin/check-dashboards --write.\n' + stringify({groups}));
