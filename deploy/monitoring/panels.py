"""The few kinds of panel that both dashboards are made of."""

from dataclasses import dataclass, field
from itertools import count
from string import ascii_uppercase

from grafana_foundation_sdk.builders import common, dashboard, prometheus, stat, table, timeseries
from grafana_foundation_sdk.builders.bargauge import Panel as BarGauge
from grafana_foundation_sdk.models import common as style
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

from alerts import PROMETHEUS, Rule

JOB = 'job="weekwise"'
INSTALL = f'{JOB}, namespace="$namespace"'
SHARE = "percentunit"

Panel = stat.Panel | timeseries.Panel | table.Panel | BarGauge
# A colour, then each value from which another applies.
Steps = list[tuple[float | None, str]]
PLAIN: Steps = [(None, "text")]
BAD_FROM_ONE: Steps = [(None, "green"), (1, "orange")]


@dataclass(frozen=True)
class Column:
    title: str
    query: str
    unit: str = "none"
    steps: Steps = field(default_factory=lambda: PLAIN)
    words: dict[int, tuple[str, str]] | None = None


def board(
    uid: str,
    title: str,
    since: str,
    variables: list[dashboard.QueryVariable],
    rows: dict[str, list[Panel]],
) -> model.Dashboard:
    install = variable("namespace", "Install", f"up{{{JOB}}}")
    others = dashboard.DashboardLink("Weekwise").type(model.DashboardLinkType.DASHBOARDS)
    builder = (
        dashboard.Dashboard(title)
        .uid(uid)
        .tags(["weekwise"])
        .time(f"now-{since}", "now")
        .refresh("1m")
        .tooltip(model.DashboardCursorSync.CROSSHAIR)
        .link(others.tags(["weekwise"]).include_vars(True))
        .variables([install, *variables])
    )
    ids = count(1)
    for heading, panels in rows.items():
        builder.with_row(dashboard.Row(heading).id(next(ids)))
        for panel in panels:
            builder.with_panel(panel.id(next(ids)).datasource(PROMETHEUS))
    built = builder.build()
    # The library's default hides the link to the other dashboard in a menu.
    built.links[0].placement = None
    return built


def variable(label: str, title: str, series: str) -> dashboard.QueryVariable:
    return (
        dashboard.QueryVariable(label)
        .label(title)
        .datasource(PROMETHEUS)
        .query(f"label_values({series}, {label})")
        .refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(model.VariableSort.ALPHABETICAL_ASC)
    )


def figure(
    title: str,
    about: str,
    query: str,
    unit: str = "locale",
    steps: Steps = PLAIN,
    words: dict[int, tuple[str, str]] | None = None,
    absent: str = "–",
) -> stat.Panel:
    return (
        stat.Panel()
        .title(title)
        .description(about)
        .span(4)
        .height(4)
        .with_target(target(0, query).instant())
        .unit(unit)
        .no_value(absent)
        .thresholds(thresholds(steps))
        .mappings(mappings(words))
        .graph_mode(style.BigValueGraphMode.NONE)
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
    )


def chart(
    title: str,
    about: str,
    lines: dict[str, str],
    unit: str = "short",
    span: int = 8,
    colours: dict[str, str] | None = None,
) -> timeseries.Panel:
    legend = common.VizLegendOptions().show_legend(True).placement(style.LegendPlacement.BOTTOM)
    panel = (
        timeseries.Panel()
        .title(title)
        .description(about)
        .span(span)
        .height(8)
        .unit(unit)
        .min(0)
        .fill_opacity(8)
        .show_points(style.VisibilityMode.NEVER)
        .legend(legend.display_mode(style.LegendDisplayMode.LIST))
        .tooltip(common.VizTooltipOptions().mode(style.TooltipDisplayMode.MULTI))
    )
    for index, (name, query) in enumerate(lines.items()):
        panel.with_target(target(index, query).range().legend_format(name))
    for name, colour in (colours or {}).items():
        panel.override_by_name(name, settings({"color": {"mode": "fixed", "fixedColor": colour}}))
    return panel


def bars(title: str, about: str, query: str, name: str, span: int) -> BarGauge:
    return (
        BarGauge()
        .title(title)
        .description(about)
        .span(span)
        .height(8)
        .with_target(target(0, query).instant().legend_format(name))
        .unit(SHARE)
        .decimals(0)
        .min(0)
        .max(1)
        .thresholds(thresholds([(None, "blue")]))
        .display_mode(style.BarGaugeDisplayMode.BASIC)
        .orientation(style.VizOrientation.HORIZONTAL)
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
    )


def listing(
    title: str,
    about: str,
    labels: list[str],
    columns: list[Column],
    span: int = 8,
    height: int = 8,
    absent: str = "None",
) -> table.Panel:
    """A row for each set of labels, greatest first by the first column. One titled "" is hidden."""
    panel = table.Panel().title(title).description(about).span(span).height(height)
    # Grafana names a value after its query only when there are several.
    values = [f"Value #{letter}" for letter in ascii_uppercase[: len(columns)]]
    values = values if len(columns) > 1 else ["Value"]
    names = {label: label.replace("lms_id", "LMS id") for label in labels}
    names = {label: name[0].upper() + name[1:] for label, name in names.items()}
    names |= {value: column.title for value, column in zip(values, columns, strict=True)}
    for index, column in enumerate(columns):
        panel.with_target(target(index, column.query).instant().format(PromQueryFormat.TABLE))
        if column.title:
            look = {
                "unit": column.unit,
                "decimals": 0,
                "noValue": "–",
                "thresholds": thresholds(column.steps).build(),
                "mappings": mappings(column.words),
                "custom.cellOptions": {"type": "color-text"},
            }
            panel.override_by_name(column.title, settings(look))
    layout = {
        "excludeByName": {"Time": True} | {it: True for it, name in names.items() if not name},
        "indexByName": {name: index for index, name in enumerate(names)},
        "renameByName": {it: name for it, name in names.items() if name},
    }
    panel.with_transformation(model.DataTransformerConfig("merge", options={}))
    panel.with_transformation(model.DataTransformerConfig("organize", options=layout))
    if columns[0].title:
        panel.sort_by([common.TableSortByFieldState().display_name(columns[0].title).desc(True)])
    return panel.no_value(absent).filterable(True)


def conditions(rules: list[Rule], audience: str) -> str:
    """The rules' own expressions, so it works whether Grafana or Prometheus sends the alerts."""
    return " or ".join(
        f'label_replace({rule.expression.replace(JOB, INSTALL)}, "alert", "{rule.name}", "", "")'
        for rule in rules
        if rule.labels["audience"] == audience
    )


def settings(values: dict[str, object]) -> list[model.DynamicConfigValue]:
    return [model.DynamicConfigValue(name, value) for name, value in values.items()]


def target(index: int, query: str) -> prometheus.Dataquery:
    return prometheus.Dataquery().ref_id(ascii_uppercase[index]).datasource(PROMETHEUS).expr(query)


def thresholds(steps: Steps) -> dashboard.ThresholdsConfig:
    config = dashboard.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE)
    return config.steps([model.Threshold(value, colour) for value, colour in steps])


def mappings(words: dict[int, tuple[str, str]] | None) -> list[model.ValueMapping]:
    results = {
        str(value): model.ValueMappingResult(text=text, color=colour)
        for value, (text, colour) in (words or {}).items()
    }
    return [model.ValueMap(results)] if results else []
