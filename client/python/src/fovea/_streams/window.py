"""How many frames a live source keeps unanswered."""

_ANSWERS_TO_WIDEN = 30


class LiveWindow:
    """Starts at what the server offers, and narrows when frames wait, since waiting only makes their answers late."""

    def __init__(self, offered: int) -> None:
        self._offered = self.size = offered
        self._calm_answers = 0

    def narrow(self) -> None:
        self.size = max(1, self.size - 1)
        self._calm_answers = 0

    def answered(self) -> None:
        self._calm_answers += 1
        if self._calm_answers % _ANSWERS_TO_WIDEN == 0:
            self.size = min(self._offered, self.size + 1)
