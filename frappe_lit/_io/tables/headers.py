"""What a column's name suggests that it holds."""

import re


def _words(pattern: str) -> re.Pattern[str]:
    """To be searched for, or matched whole. "run_time" and "runTime" hold the word "time"."""
    return re.compile(rf"(?:(?<![^\W_])|(?=[A-Z]))(?i:{pattern})(?![a-z])")


ID = _words(r"(.*[\W_])?(id|index|item|seed|date)|row|run|rep|trial|batch|fold|timestamp")
COUNTER = _words("step|epoch|iter|iteration|repeat|replicate|repetition|sample|time|day")
ITEM = _words(
    r"(.*[\W_])?(item|question|prompt|example|sample|problem|case|query|doc|document|input|image"
    r"|instance|user|customer|visitor|patient|subject|participant)([\W_]?(id|idx|index|no|name))?"
    r"|(task|test)[\W_]?(id|name)|[qu]?id"
)
DURATION = _words("duration|elapsed|latency|took|(run|wall|cpu|response|total).?time|time.taken")
MOMENT = _words("start|started|end|ended|finished|created|at|when|date|timestamp|version")
GRADE = _words("result|outcome|grade|rating|verdict|score|quality|status|judge?ment|stars")

# In a table of summaries
COUNT = _words(
    r"(.*\.)?(n|count|sample.size|((n|num|total)[\W_]?)?"
    "(obs|runs|samples|trials|items|visitors|users|sessions|impressions))"
)
MEAN = _words("mean|avg|average|median|rate|conversions|successes|clicks")
SPREAD = _words("sd|std|stdev|stddev|se|sem|stderr|var|variance|ci")

# In a long table
METRICS = _words(
    r"(.*[\W_])?(metric|measure|measurement|variable|kpi|indicator|quantity|stat|statistic"
    r"|kennzahl|metrik|métrique|métrica)([\W_]?(name|key|type|id))?"
)
PERHAPS_METRICS = _words("name|key|tag|type|kind|objective|criterion|scorer|evaluator|attribute")
VALUES = _words(r"(metric[\W_]?)?(value|val|wert|valeur|valor)")
PERHAPS_VALUES = _words("value|score|result|amount|reading|measurement|number")
METRIC = _words(
    "acc|accuracy|latency|cost|price|loss|quality|throughput|precision|recall|f1|auc|bleu|rouge"
    "|rmse|mae|error|duration|runtime|memory|tokens|revenue|conversion|speed|score|rate|ms"
)
