"""Made-up news, model-written. No place, person or firm in it is real."""

from datetime import UTC, datetime, timedelta

START = datetime(2024, 3, 4, 9, tzinfo=UTC)


def report(title, text, day=None):
    dated = {} if day is None else {"date": (START + timedelta(days=day)).isoformat()}
    return {"title": title, "text": text, **dated}


def undated(reports):
    return [{key: value for key, value in one.items() if key != "date"} for one in reports]


def groups(result):
    return sorted(sorted(cluster.members) for cluster in result.clusters)


def in_order(result):
    """The events by their first report in the list."""
    return sorted(result.clusters, key=lambda cluster: min(cluster.members))


def school_shooting(town, school, gunman, age, weekday, chief):
    return report(
        f"Student killed in shooting at {school} High School",
        f"A student was killed and two teachers were wounded on {weekday} when a gunman opened fire at {school} High "
        f"School in {town}, police said. The suspect, {gunman}, {age}, was arrested in the parking lot. Police Chief "
        f"{chief} said that the school was locked down and that parents were told to wait at a nearby church.",
    )


# Two shootings in nearly the same words, then each in quite other words.
SHOOTINGS = [
    school_shooting("Tarnwick", "Ellsmere", "Dorian Vask", 17, "Tuesday", "Maren Okoro"),
    school_shooting("Pellam", "Quarrin", "Lucan Treadway", 19, "Friday", "Ines Balder"),
    report(
        "Tarnwick mourns after classroom attack",
        "Candles lined the fence of Ellsmere High as Tarnwick grieved for the pupil who died in Tuesday's gunfire. "
        "Detectives are questioning 17-year-old Dorian Vask, and two injured members of staff remain in hospital.",
    ),
    report(
        "Teenager held over Pellam bloodshed",
        "Lucan Treadway, 19, is in custody after Friday's violence left one youngster dead in Pellam. Lessons at "
        "Quarrin High will not resume this month, and counsellors have been sent to help the families.",
    ),
]

# One story in four stages of three reports: it happens, the toll, the arrest, the trial.
FERRY = [
    report(
        "Ferry capsizes off Skerrow",
        "The ferry Marigold Star capsized in a storm off Skerrow, and lifeboats are searching the sea for passengers.",
        0,
    ),
    report(
        "Rescue under way as Skerrow ferry overturns",
        "Lifeboats and helicopters raced to rescue passengers after the Marigold Star capsized in a Skerrow storm.",
        0.1,
    ),
    report(
        "Passengers in the water after ferry capsizes",
        "A storm overturned the Marigold Star off Skerrow. The coastguard said a search and rescue effort had begun.",
        0.3,
    ),
    report(
        "Skerrow ferry death toll rises to 31",
        "The death toll from the Marigold Star rose to 31 as divers recovered more bodies from the wreck off Skerrow.",
        2,
    ),
    report(
        "Divers recover bodies from Marigold Star",
        "Divers brought up nine more bodies from the ferry that capsized off Skerrow, taking the death toll to 31.",
        2.2,
    ),
    report(
        "Toll climbs in Skerrow ferry disaster",
        "Officials in Skerrow put the toll at 31 dead, with four still missing, as divers left the Marigold Star.",
        3,
    ),
    report(
        "Captain of Skerrow ferry arrested",
        "Police arrested Anders Holvik, the captain of the Marigold Star, on suspicion of negligence in Skerrow.",
        9,
    ),
    report(
        "Police arrest ferry captain Holvik",
        "Anders Holvik was arrested at his home and is in custody. His ferry, the Marigold Star, capsized off Skerrow.",
        9.2,
    ),
    report(
        "Holvik in custody over Marigold Star",
        "Detectives questioned Anders Holvik after his arrest over the Skerrow ferry disaster, in which 31 died.",
        10,
    ),
    report(
        "Trial of Skerrow ferry captain opens",
        "The trial of Anders Holvik opened in Skerrow, and prosecutors told the jury the Marigold Star was overloaded.",
        120,
    ),
    report(
        "Jury hears ferry was overloaded",
        "A jury at the trial of Anders Holvik heard that the Marigold Star left Skerrow with too many lorries aboard.",
        121,
    ),
    report(
        "Holvik testifies at ferry trial",
        "Anders Holvik told the court and jury in Skerrow that the owners made him sail the Marigold Star. The trial "
        "goes on.",
        123,
    ),
]
FERRY_STAGES = [[0, 1, 2], [3, 4, 5], [6, 7, 8], [9, 10, 11]]

STRIKE = [
    report(
        "Dockers strike at Port Anselm",
        "Dockers at Port Anselm began a strike over pay, and the Quayside Union said that no cargo would be unloaded.",
        1,
    ),
    report(
        "Port Anselm dockers' strike halts cargo",
        "Ships queued outside Port Anselm as the dockers' strike went on. The Quayside Union wants a rise in pay.",
        2,
    ),
]


def quake(day, magnitude, time, town, island):
    return report(
        "Strong earthquake shakes Japan",
        f"An earthquake measuring {magnitude} on the Richter scale shook Japan at {time} GMT, the weather agency said. "
        f"Its epicentre was off the city of {town} on {island} island. There were no reports of serious damage.",
        day,
    )


QUAKES = [
    quake(0, 6.8, "0312", "Minatora", "Okarishi"),
    report(
        "Minatora counts cost of quake",
        "Trains stopped and walls cracked in Minatora, on Japan's Okarishi island, after the 6.8 earthquake.",
        0.3,
    ),
    quake(19, 5.9, "1447", "Sendomi", "Harukawa"),
]

GERMAN = [
    report(
        "Brand in Lagerhalle in Wendlau",
        "Bei einem Brand in einer Lagerhalle in Wendlau sind am Montag zwei Arbeiter verletzt worden. Die Feuerwehr "
        "war mit einem großen Aufgebot im Einsatz. Die Polizei ermittelt gegen die Firma Korbach wegen der Ursache.",
    ),
    report(
        "Brand in Lagerhalle in Ostrach",
        "Bei einem Brand in einer Lagerhalle in Ostrach sind am Freitag drei Arbeiter verletzt worden. Die Feuerwehr "
        "war mit einem großen Aufgebot im Einsatz. Die Polizei ermittelt gegen die Firma Lindner wegen der Ursache.",
    ),
    report(
        "Korbach nach dem Feuer in Wendlau",
        "Nach dem Brand vom Montag steht der Betrieb von Korbach in Wendlau still. Der Schaden geht in die Millionen.",
    ),
    report(
        "Lindner will in Ostrach neu bauen",
        "Die Halle von Lindner in Ostrach ist seit dem Brand am Freitag eine Ruine. Der Chef kündigte einen Neubau an.",
    ),
]

# Two reports that differ in one name, and two others that show those names to be of one kind.
RECALLS = [
    "The maker Norvex will recall its kettles in Tolmouth after a handle broke and scalded a customer.",
    "The maker Talbrook will recall its kettles in Tolmouth after a handle melted on a stove.",
]
RIVALS = [
    "Shares were mixed in Ardmoor, where Selwyn Pryce of Hexam Brokers could not recall a quieter Friday. Orlin, "
    "Baxtel, Crewe Mining and Dovaco fell 2 points, while Elmira Foods rose 5. So did Norvex and Talbrook.",
    "Visitors recall a crowded fair in Quenby, opened on Monday by Ottilie Sarn with 300 stands from Jessop, Kirrow, "
    "Lumenta and Mossvale Glass. Prizes went to Wyke, Yarrow Tools, Talbrook and Norvex.",
]


def walkout(title, text, day):
    return report(title, f"The Vardane seamen's strike keeps ships idle in port, the union said. {text}", day)


# One strike in two episodes, which share little but what a search for it says.
SEAMEN = [
    walkout("Vardane seamen strike for pay", "Wages lag behind inflation, and talks on overtime broke down.", 0),
    walkout("Vardane seamen strike as talks fail", "Owners refused overtime, though wages trail inflation.", 1),
    walkout("Mediator steps into Vardane seamen's strike", "Talks resume on wages, inflation and overtime.", 2),
    walkout("Vardane seamen's strike empties depots", "Refineries await tankers, and petrol is rationed.", 3),
    walkout("Fuel short in Vardane seamen's strike", "Troops guard refineries while tankers hold petrol.", 4),
    walkout("Queues grow in Vardane seamen's strike", "Motorists want petrol; tankers lie off refineries.", 5),
]
