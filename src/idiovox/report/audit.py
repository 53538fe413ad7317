"""An audit as one HTML file with no script, which loads nothing."""

from datetime import UTC, datetime
from importlib.metadata import version

from idiovox.explain.measures import WORDINGS
from idiovox.report.environment import environment
from idiovox.studies.audit import Audit, habits, results

ANSWER_TITLES = {
    "overall": "overall",
    "overall_without_words": "without words",
    "style": "style",
    "style_without_words": "style without words",
    "voice": "voice",
}
SHOWN_SPEAKERS = 10


def system_names(audit: Audit) -> list[str]:
    return [name for name in audit.attacks[0].figures if name not in ANSWER_TITLES]


def render_audit(audit: Audit) -> str:
    whole = [attack for attack in audit.attacks if attack.sex == "all"]
    pooled = (audit.strongest or whole[0]).pooled
    templates = environment()
    return templates.get_template("audit.html").render(
        audit=audit,
        whole=whole,
        detailed=[attack for attack in whole if attack.pooled == pooled],
        by_sex={(attack.setting, attack.sex): attack for attack in audit.attacks},
        answers=ANSWER_TITLES,
        systems=system_names(audit),
        exposed=audit.exposed[:SHOWN_SPEAKERS],
        habit_titles={name: wording.title for name, wording in WORDINGS.items()},
        habits=habits,
        results=results,
        version=version("idiovox"),
        written=datetime.now(UTC),
    )
