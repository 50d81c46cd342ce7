"""Tweets as Twitter's API v1.1 and v2, twarc and the account archive wrap them."""

from typing import Any

from . import Record

_NOTICES = {
    *("delete", "limit", "scrub_geo", "status_withheld", "user_withheld"),
    *("disconnect", "warning", "meta", "errors", "__twarc"),
}
TWEET_KEYS = _NOTICES | {
    *("data", "tweet", "id_str", "full_text", "extended_tweet", "note_tweet"),
    *("retweeted_status", "referenced_tweets"),
}


def unwrap(item: Record) -> list[Record]:
    """The tweets in one JSON object: none in a stream notice, many in a page."""
    if item and item.keys() <= _NOTICES:
        return []
    if len(item) == 1 and isinstance(item.get("tweet"), dict):
        return [_whole(item["tweet"], {})]
    if "text" not in item and (page := _objects(item.get("data"))):
        includes = item.get("includes")
        included = _objects(includes.get("tweets")) if isinstance(includes, dict) else []
        originals = {str(tweet.get("id")): tweet for tweet in included}
        return [_whole(tweet, originals) for tweet in page]
    if item.get("data") == [] and item.keys() <= _NOTICES | {"data"}:
        return []
    return [_whole(item, {})]


def _objects(value: Any) -> list[Record]:
    values = value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, dict)]


def _whole(tweet: Record, originals: dict[str, Record]) -> Record:
    """Put the uncut text in `text` and the exact id in `id`."""
    retweeted = _objects(tweet.get("retweeted_status"))
    for reference in _objects(tweet.get("referenced_tweets")):
        if reference.get("type") == "retweeted":
            retweeted.append(reference)
            if original := originals.get(str(reference.get("id"))):
                # Other retweets on the page need the same original.
                retweeted.append({key: _copy(value) for key, value in original.items()})
    texts = [_take_long_text(each) or each.get("text") for each in (*retweeted, tweet)]
    for each in retweeted:
        each.pop("text", None)
    if text := next(filter(None, texts), None):
        tweet["text"] = text
    if isinstance(tweet.get("id_str"), str):
        tweet["id"] = tweet["id_str"]
    return tweet


def _copy(value: Any) -> Any:
    return dict(value) if isinstance(value, dict) else value


def _take_long_text(tweet: Record) -> Any:
    """Remove it from where it was nested, or the next command would undo this one's work."""
    holders = [("extended_tweet", "full_text"), ("note_tweet", "text")]
    found = [each.pop(key, None) for name, key in holders for each in _objects(tweet.get(name))]
    found.append(tweet.pop("full_text", None))
    return next(filter(None, found), None)
