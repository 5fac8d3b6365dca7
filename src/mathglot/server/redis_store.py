"""Episodes in Redis or Valkey, so that any replica can take any request."""

from typing import Any

from mathglot.errors import InputError
from mathglot.server.store import Episode, Slot, UnavailableError

# The braces keep all keys in one slot, which scripts need behind a cluster proxy.
_PREFIX = "{mathglot}:v1:"
_TIMEOUT_SECONDS = 2

# Scripts run atomically, on the clock of Redis, so replicas need no locks and no common time.
# KEYS: the episode's hash, and the set of live sessions scored by their expiry.
# ARGV: the session, the idle time in milliseconds, and then each script's own.
_PRELUDE = """
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local function touch()
  if redis.call('PEXPIRE', KEYS[1], ARGV[2]) == 0 then return false end
  redis.call('ZADD', KEYS[2], now + ARGV[2], ARGV[1])
  return true
end
local function live()
  redis.call('ZREMRANGEBYSCORE', KEYS[2], '-inf', now)
  return redis.call('ZCARD', KEYS[2])
end
"""
_SCRIPTS = {
    "create": """
        if touch() then return redis.call('HGET', KEYS[1], 'task') end
        if live() >= tonumber(ARGV[4]) then return false end
        redis.call('HSET', KEYS[1], 'task', ARGV[3])
        touch()
        return ARGV[3]""",
    "get": "touch() return redis.call('HGETALL', KEYS[1])",
    "set_once": """
        if not touch() then return {false, 0} end
        local first = redis.call('HSETNX', KEYS[1], ARGV[3], ARGV[4])
        return {redis.call('HGET', KEYS[1], ARGV[3]), first}""",
    "delete": "redis.call('DEL', KEYS[1]) return redis.call('ZREM', KEYS[2], ARGV[1])",
    "count": "return live()",
}


class RedisStore:
    def __init__(self, url: str, capacity: int, idle_seconds: float) -> None:
        try:
            from redis import RedisError
            from redis.asyncio import BlockingConnectionPool, Redis
        except ImportError:
            raise InputError(
                "--redis needs its client. Run `pip install '.[redis]'` in mathglot's folder."
            ) from None
        try:
            pool = BlockingConnectionPool.from_url(
                url,
                max_connections=64,
                timeout=_TIMEOUT_SECONDS * 2,
                socket_timeout=_TIMEOUT_SECONDS,
                socket_connect_timeout=_TIMEOUT_SECONDS,
                decode_responses=True,
            )
            # This connects to nothing yet, but checks the URL's options.
            pool.make_connection()  # type: ignore[no-untyped-call]
        except (ValueError, TypeError):
            raise InputError("Write --redis as a URL, such as redis://127.0.0.1:6379/0.") from None
        self._redis = Redis.from_pool(pool)
        self._scripts = {n: self._redis.register_script(_PRELUDE + s) for n, s in _SCRIPTS.items()}
        self._errors = (RedisError, OSError)
        self._capacity, self._idle = capacity, max(1, int(idle_seconds * 1000))

    async def create(self, session: str, task: str) -> str | None:
        stored: str | None = await self._run("create", session, task, self._capacity)
        return stored

    async def get(self, session: str) -> Episode | None:
        flat = await self._run("get", session)
        return Episode(**dict(zip(flat[::2], flat[1::2], strict=True))) if flat else None

    async def set_once(self, session: str, field: Slot, value: str) -> tuple[str | None, bool]:
        stored, first = await self._run("set_once", session, field, value)
        return stored or None, bool(first)

    async def delete(self, session: str) -> None:
        await self._run("delete", session)

    async def count(self) -> int:
        return int(await self._run("count", ""))

    async def close(self) -> None:
        await self._redis.aclose()

    async def _run(self, script: str, session: str, *args: str | int) -> Any:
        keys = [f"{_PREFIX}episode:{session}", f"{_PREFIX}live"]
        try:
            try:
                return await self._scripts[script](keys, [session, self._idle, *args])
            except self._errors as error:
                if "read only" not in str(error):
                    raise
            # After a failover the address leads to the new primary, but open connections do not.
            await self._redis.connection_pool.disconnect(inuse_connections=False)
            return await self._scripts[script](keys, [session, self._idle, *args])
        except self._errors as error:
            raise UnavailableError(f"Redis is unavailable ({type(error).__name__}).") from None
