import type { Dashboard, FieldConfig, GraphFieldConfig, Panel, RowPanel } from '@grafana/schema';
import type { Options as StatOptions } from '@grafana/schema/dist/esm/raw/composable/stat/panelcfg/x/StatPanelCfg_types.gen';

// JSON spells an enum's member as its string or number.
type Json<T> = T extends string ? `${T}` : T extends object ? { [K in keyof T]: Json<T[K]> } : T;

type Common = Omit<Panel, 'type' | 'options' | 'fieldConfig'>;
type Stat = Common & { type: 'stat'; options: Partial<StatOptions>; fieldConfig: Panel['fieldConfig'] };
type Graph = Common & {
  type: 'timeseries';
  fieldConfig: { defaults: Omit<FieldConfig, 'custom'> & { custom: GraphFieldConfig }; overrides: [] };
};
type Checked = Json<Omit<Dashboard, 'panels'> & { panels: Array<RowPanel | Stat | Graph> }>;
