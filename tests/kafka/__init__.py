from ops.kafka.rig import eventually

PASSWORD = "kiri-bath-4-all"


def header(record, name):
    return dict(record.headers)[f"nivaradi.{name}"].decode()


async def readiness_problem(server, words):
    """What `/readyz` says of Kafka, once it has these words in it."""

    async def check():
        problem = server.get("/readyz").json["problems"].get("kafka", "")
        return words in problem and problem

    return await eventually(check)
