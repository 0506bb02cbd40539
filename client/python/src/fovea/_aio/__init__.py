"""The same client for asyncio."""
