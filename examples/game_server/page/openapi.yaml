openapi: 3.1.0
info:
  title: The Plant Game
  version: "1"
  description: |
    Sign up or log in, and send the reply's token as `Authorization: Bearer TOKEN`. Bodies are JSON objects of at most
    16,384 bytes, sent as `application/json`. Times are seconds since 1970. A reply comes once its change is on disk.

    Each route's `x-role` is the least that it needs: anyone, account (logged in, even if banned), player, expert or
    admin. To play, take a task. If the reason is `train_first`, get a session, answer a quiz, and ask again.
security: [{ token: [] }, { cookie: [] }]
paths:
  /api:
    get:
      operationId: listRoutes
      summary: List the routes, and name the project
      x-role: anyone
      security: []
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [routes, demo, title]
                properties:
                  routes:
                    type: array
                    items:
                      type: object
                      required: [method, path, role]
                      properties: { method: { type: string }, path: { type: string }, role: { type: string } }
                  demo: { type: boolean }
                  title: { type: string, description: The project's. }
        default: { $ref: "#/components/responses/Refusal" }
  /api/accounts:
    post:
      operationId: signUp
      summary: Make an account and log in
      x-role: anyone
      security: []
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [name, password, expertise]
              properties:
                name: { type: string, minLength: 1, maxLength: 40 }
                password: { type: string, minLength: 8, maxLength: 200 }
                expertise: { $ref: "#/components/schemas/Expertise" }
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Login" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/login:
    post:
      operationId: logIn
      summary: Log in
      x-role: anyone
      security: []
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [name, password]
              properties: { name: { type: string }, password: { type: string } }
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Login" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/logout:
    post:
      operationId: logOut
      summary: End this login
      x-role: account
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Done" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/me:
    get:
      operationId: showMe
      summary: Your account
      x-role: account
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Account" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/me/password:
    put:
      operationId: changePassword
      summary: "Change your password, end all your logins and start a new one"
      x-role: account
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [password, new_password]
              properties: { password: { type: string }, new_password: { type: string, minLength: 8, maxLength: 200 } }
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Login" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/me/deletion:
    post:
      operationId: deleteMe
      summary: Erase your account with its answers and votes
      x-role: account
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [password]
              properties: { password: { type: string } }
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Done" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/training:
    post:
      operationId: train
      summary: "Your unfinished session, or a new one, or null if there is nothing to train on"
      x-role: player
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Training" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/answers:
    post:
      operationId: answer
      summary: "Answer a question with one of its choices, or several. The first answer stands"
      x-role: player
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [session, quiz, question, species]
              properties:
                session: { type: integer, description: The session's number. }
                quiz: { type: integer, description: From 0. }
                question: { type: integer, description: From 0. }
                species: { type: array, items: { type: integer }, maxItems: 50 }
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [truth, points, repeated, finished, comes_back, account]
                properties:
                  truth: { type: integer }
                  points: { type: integer }
                  repeated: { type: boolean }
                  finished: { type: boolean }
                  comes_back:
                    type: boolean
                    description: "The missed species has a new question at the end of this quiz, so ask for the session again."
                  account: { $ref: "#/components/schemas/Account" }
        default: { $ref: "#/components/responses/Refusal" }
  /api/task:
    post:
      operationId: takeTask
      summary: "The picture that you hold, or a new one, or the reason why there is none"
      x-role: player
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [task, reason]
                properties:
                  task: { oneOf: [{ $ref: "#/components/schemas/Puzzle" }, { type: "null" }] }
                  reason:
                    oneOf: [{ enum: [train_first, everything_leased, nothing_open, all_seen, paused] }, { type: "null" }]
        default: { $ref: "#/components/responses/Refusal" }
  "/api/items/{id}/vote":
    put:
      operationId: vote
      summary: "Vote on a picture that was your task, for species or for a group. A second vote replaces the first"
      x-role: player
      parameters: [{ $ref: "#/components/parameters/id" }]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                species: { type: array, items: { type: integer }, maxItems: 50, description: Several if you hesitate. }
                group: { type: integer }
                offered:
                  type: array
                  items: { type: integer }
                  maxItems: 50
                  description: The species that were on screen before any search.
                shown: { type: integer, description: A species that was put forward above the others. }
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [account, news]
                properties:
                  account: { $ref: "#/components/schemas/Account" }
                  news: { $ref: "#/components/schemas/News" }
        default: { $ref: "#/components/responses/Refusal" }
    get:
      operationId: showVote
      summary: "What has become of your vote, with its picture as a task, to answer it again"
      x-role: player
      parameters: [{ $ref: "#/components/parameters/id" }]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [task, news]
                properties:
                  task: { $ref: "#/components/schemas/Puzzle" }
                  news: { $ref: "#/components/schemas/News" }
        default: { $ref: "#/components/responses/Refusal" }
    delete:
      operationId: undoVote
      summary: "Take your vote back while its news says can_undo. You do not get the picture again"
      x-role: player
      parameters: [{ $ref: "#/components/parameters/id" }]
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Updated" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/items/{id}/skip":
    post:
      operationId: skip
      summary: Give a task up for good
      x-role: player
      parameters: [{ $ref: "#/components/parameters/id" }]
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Done" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/items/{id}/retraining":
    post:
      operationId: retrain
      summary: A short quiz on a task's cards, or the rest of it
      x-role: player
      parameters: [{ $ref: "#/components/parameters/id" }]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                species:
                  type: array
                  items: { type: integer }
                  maxItems: 50
                  description: "The cards on screen, by default the task's suggestions."
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Training" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/search:
    get:
      operationId: search
      summary: "Up to 20 species and groups, by name or common name. Groups of one species are left out"
      x-role: player
      parameters:
        - name: q
          in: query
          description: "The starts of words of the name, in at most 100 bytes. Case and accents do not count."
          schema: { type: string }
        - { $ref: "#/components/parameters/from" }
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Found" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/gallery:
    get:
      operationId: gallery
      summary: "Up to 60 of all species, by name"
      x-role: player
      parameters: [{ $ref: "#/components/parameters/from" }]
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Found" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/items/{id}/picture":
    get:
      operationId: itemPicture
      summary: "One of an item's photos. A player gets only those of items that were their tasks"
      x-role: player
      parameters:
        - { $ref: "#/components/parameters/id" }
        - { $ref: "#/components/parameters/size" }
        - { name: photo, in: query, description: Which of its photos. It counts from 0., schema: { type: integer } }
      responses:
        "200": { description: OK, content: { image/jpeg: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/references/{id}":
    get:
      operationId: referencePicture
      summary: A picture of a species. It is never a question
      x-role: player
      parameters: [{ $ref: "#/components/parameters/id" }, { $ref: "#/components/parameters/size" }]
      responses:
        "200": { description: OK, content: { image/jpeg: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/questions/{key}":
    get:
      operationId: questionPicture
      summary: A question's picture
      x-role: player
      parameters: [{ $ref: "#/components/parameters/key" }, { $ref: "#/components/parameters/size" }]
      responses:
        "200": { description: OK, content: { image/jpeg: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/questions/{key}/card":
    get:
      operationId: questionCard
      summary: "A species' card, with the references that are most like a question's picture first"
      x-role: player
      parameters:
        - { $ref: "#/components/parameters/key" }
        - { name: species, in: query, required: true, schema: { type: integer } }
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Card" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/overview:
    get:
      operationId: overview
      summary: "Your day, and the project's progress"
      x-role: player
      parameters:
        - name: midnight
          in: query
          description: When the player's day began. By default it is the day in UTC.
          schema: { type: integer }
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [today, pictures, settled, helped, species, mastered, showcase]
                properties:
                  today:
                    type: object
                    required: [goal, votes, points, streak, last]
                    properties:
                      goal: { type: integer, description: The votes to aim for in a day. }
                      votes: { type: integer }
                      points: { type: integer, description: What those votes have earned so far. }
                      streak: { type: integer, description: "The days in a row with the goal met, up to today or yesterday." }
                      last: { oneOf: [{ $ref: "#/components/schemas/News" }, { type: "null" }] }
                  pictures: { type: integer }
                  settled: { type: integer }
                  helped: { type: integer, description: The settled pictures that you got right. }
                  species: { type: integer }
                  mastered: { type: integer }
                  showcase: { type: array, items: { type: string }, description: The addresses of up to five references. }
        default: { $ref: "#/components/responses/Refusal" }
  /api/history:
    get:
      operationId: history
      summary: "Up to 50 of your votes, those with the latest news first"
      x-role: player
      parameters:
        - { $ref: "#/components/parameters/before" }
        - { name: only, in: query, schema: { oneOf: [{ $ref: "#/components/schemas/Fate" }, { const: unread }] } }
        - { name: since, in: query, description: Only votes that were cast from this time on., schema: { type: integer } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [news, next, counts]
                properties:
                  news: { type: array, items: { $ref: "#/components/schemas/News" } }
                  next: { $ref: "#/components/schemas/Next" }
                  counts:
                    type: object
                    description: All of your votes by their fate.
                    required: [waiting, agreed, disputed, expert, validated, removed]
                    properties:
                      waiting: { type: integer }
                      agreed: { type: integer }
                      disputed: { type: integer }
                      expert: { type: integer }
                      validated: { type: integer }
                      removed: { type: integer }
        default: { $ref: "#/components/responses/Refusal" }
  /api/news:
    get:
      operationId: news
      summary: "As the history, with only the votes whose picture has had a label"
      x-role: player
      parameters: [{ $ref: "#/components/parameters/before" }]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [news, next]
                properties:
                  news: { type: array, items: { $ref: "#/components/schemas/News" } }
                  next: { $ref: "#/components/schemas/Next" }
        default: { $ref: "#/components/responses/Refusal" }
  /api/news/read:
    put:
      operationId: readNews
      summary: "Mark news as read"
      x-role: player
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                ids: { type: array, items: { type: integer }, maxItems: 50, description: The entries that were shown. }
                id: { type: integer, description: "Or all entries up to this one." }
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Updated" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/ranking:
    get:
      operationId: ranking
      summary: The 50 players with most points
      x-role: player
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [ranking]
                properties:
                  ranking:
                    type: array
                    items:
                      type: object
                      required: [id, name, rank, points, votes]
                      properties:
                        id: { type: integer }
                        name: { type: string }
                        rank: { type: integer }
                        points: { type: integer }
                        votes: { type: integer }
        default: { $ref: "#/components/responses/Refusal" }
  /api/skills:
    get:
      operationId: skills
      summary: The species that you have met
      x-role: player
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [skills, species]
                properties:
                  species: { type: integer, description: How many the project has. }
                  skills:
                    type: array
                    items:
                      type: object
                      required: [species, right, answered, mastered]
                      properties:
                        species: { $ref: "#/components/schemas/Card" }
                        right: { type: number }
                        answered: { type: number }
                        mastered: { type: boolean }
        default: { $ref: "#/components/responses/Refusal" }
  /api/skills/announced:
    put:
      operationId: noteAnnounced
      summary: "Say that the player has been shown these of their account's new_species"
      x-role: player
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [species]
              properties:
                species: { type: array, items: { type: integer }, maxItems: 50 }
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Done" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/queue:
    get:
      operationId: queue
      summary: "The 30 pictures on which an expert's label is worth most, less those that other experts have open"
      x-role: expert
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [items, waiting]
                properties:
                  items: { type: array, items: { $ref: "#/components/schemas/Standing" } }
                  waiting: { type: integer }
        default: { $ref: "#/components/responses/Refusal" }
  /api/queue/next:
    post:
      operationId: holdNext
      summary: "Take the first picture of the queue that no other expert has open, and hold it"
      x-role: expert
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                passed: { type: array, items: { type: integer }, maxItems: 50, description: Items to pass over. }
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [item]
                properties:
                  item: { oneOf: [{ type: integer }, { type: "null" }] }
        default: { $ref: "#/components/responses/Refusal" }
  /api/items:
    get:
      operationId: listItems
      summary: "Up to 30 pictures, in the order of their names"
      x-role: expert
      parameters:
        - name: status
          in: query
          description: "Only those with this status, or those that are gone from the folder."
          schema: { oneOf: [{ $ref: "#/components/schemas/Status" }, { const: gone }] }
        - name: q
          in: query
          description: A part of the name. Case and spaces do not count.
          schema: { type: string }
        - name: species
          in: query
          description: Ids with commas between them. Only pictures whose likeliest species is one of these.
          schema: { type: string }
        - name: group
          in: query
          description: Only pictures whose likeliest species is in this group.
          schema: { type: integer }
        - name: from
          in: query
          description: "The file name to start at, such as the last reply's next."
          schema: { type: string }
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: { type: array, items: { $ref: "#/components/schemas/Standing" } }
                  next: { oneOf: [{ type: string }, { type: "null" }] }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/items/{id}":
    get:
      operationId: explain
      summary: Why a picture has its label
      x-role: expert
      parameters: [{ $ref: "#/components/parameters/id" }]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [standing, candidates, explanation, log]
                properties:
                  standing: { $ref: "#/components/schemas/Standing" }
                  candidates:
                    type: array
                    items:
                      type: object
                      required: [species, probability]
                      properties: { species: { $ref: "#/components/schemas/Card" }, probability: { type: number } }
                  explanation: { oneOf: [{ $ref: "#/components/schemas/Explanation" }, { type: "null" }] }
                  log: { type: array, items: { $ref: "#/components/schemas/Action" } }
        default: { $ref: "#/components/responses/Refusal" }
    delete:
      operationId: removeItem
      summary: "Remove a picture with its votes, for good"
      x-role: admin
      parameters: [{ $ref: "#/components/parameters/id" }]
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Done" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/items/{id}/hold":
    post:
      operationId: hold
      summary: "Keep a picture out of other experts' queues for ten minutes, or learn who has it open"
      x-role: expert
      parameters: [{ $ref: "#/components/parameters/id" }]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [held_by]
                properties:
                  held_by: { oneOf: [{ type: string }, { type: "null" }] }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/items/{id}/resume":
    post:
      operationId: resume
      summary: "Send a picture that needs an expert back to the players, for as many votes again"
      x-role: expert
      parameters: [{ $ref: "#/components/parameters/id" }]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                version: { $ref: "#/components/schemas/Version" }
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Standing" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/items/{id}/label":
    put:
      operationId: label
      summary: "Give a picture one species or a group. With neither, withdraw the expert's label"
      x-role: expert
      parameters: [{ $ref: "#/components/parameters/id" }]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                species: { type: array, items: { type: integer }, maxItems: 1 }
                group: { type: integer }
                version: { $ref: "#/components/schemas/Version" }
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Standing" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/spot-check:
    post:
      operationId: drawSpotCheck
      summary: "A picture of the audit, or else a random validated one, without its label. It stays the same until you answer it"
      x-role: expert
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [task, waiting, precision]
                properties:
                  waiting: { type: integer, description: The audit's pictures that no expert has answered. }
                  task: { oneOf: [{ $ref: "#/components/schemas/Puzzle" }, { type: "null" }] }
                  precision: { $ref: "#/components/schemas/Precision" }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/items/{id}/spot-check":
    put:
      operationId: answerSpotCheck
      summary: "Answer your spot check with one species, a group, or unsure"
      x-role: expert
      parameters: [{ $ref: "#/components/parameters/id" }]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                species: { type: array, items: { type: integer }, maxItems: 1 }
                group: { type: integer }
                unsure: { type: boolean }
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [claimed, agreed, precision]
                properties:
                  claimed: { oneOf: [{ $ref: "#/components/schemas/Name" }, { type: "null" }] }
                  agreed:
                    oneOf: [{ type: boolean }, { type: "null" }]
                    description: "Null if you were unsure, or named a group that holds the label."
                  precision: { $ref: "#/components/schemas/Precision" }
        default: { $ref: "#/components/responses/Refusal" }
  /api/progress:
    get:
      operationId: progress
      summary: "Counts, their history, the measured precision and warnings"
      x-role: admin
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [items, players, votes, quiz_answers, threshold, precision, history, warnings]
                properties:
                  items: { $ref: "#/components/schemas/Counts" }
                  players: { type: integer }
                  votes: { type: integer }
                  quiz_answers: { type: integer }
                  threshold: { type: number }
                  precision: { $ref: "#/components/schemas/Precision" }
                  history:
                    type: array
                    items:
                      type: object
                      required: [time, open, settled, needs_expert, votes]
                      properties:
                        time: { type: number }
                        open: { type: integer }
                        settled: { type: integer }
                        needs_expert: { type: integer }
                        votes: { type: integer }
                  warnings: { type: array, items: { type: string } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/species:
    get:
      operationId: species
      summary: Progress by species
      x-role: admin
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [species]
                properties:
                  species:
                    type: array
                    items:
                      type: object
                      required: [species, items, examples, qualified]
                      properties:
                        species: { $ref: "#/components/schemas/Name" }
                        items: { $ref: "#/components/schemas/Counts" }
                        examples: { type: integer }
                        qualified: { type: integer }
        default: { $ref: "#/components/responses/Refusal" }
  /api/confusions:
    get:
      operationId: confusions
      summary: The 30 pairs of species that players confuse most
      x-role: admin
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [confusions]
                properties:
                  confusions:
                    type: array
                    items:
                      type: object
                      required: [species, count]
                      properties:
                        species: { type: array, items: { $ref: "#/components/schemas/Card" } }
                        count: { type: number }
        default: { $ref: "#/components/responses/Refusal" }
  /api/players:
    get:
      operationId: players
      summary: "Every account, with the quality of its votes"
      x-role: admin
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [players]
                properties: { players: { type: array, items: { $ref: "#/components/schemas/Player" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/log:
    get:
      operationId: log
      summary: "The last 100 changes by experts and administrators, the newest first"
      x-role: admin
      parameters:
        - { name: before, in: query, description: The last reply's next., schema: { type: integer } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [log, next]
                properties:
                  log: { type: array, items: { $ref: "#/components/schemas/Action" } }
                  next: { oneOf: [{ type: integer }, { type: "null" }] }
        default: { $ref: "#/components/responses/Refusal" }
  /api/left-out:
    get:
      operationId: leftOut
      summary: "Every file that the last scan left out, and why"
      x-role: admin
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [files]
                properties:
                  files:
                    type: array
                    items:
                      type: object
                      required: [file, reason]
                      properties: { file: { type: string }, reason: { type: string } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/players/{id}/ban":
    get:
      operationId: previewBan
      summary: "What a ban would change, or lifting it if the account is banned"
      x-role: admin
      parameters: [{ $ref: "#/components/parameters/id" }]
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Effects" } } } }
        default: { $ref: "#/components/responses/Refusal" }
    put:
      operationId: ban
      summary: "Ban an account, or lift its ban"
      x-role: admin
      parameters: [{ $ref: "#/components/parameters/id" }]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [banned]
              properties: { banned: { type: boolean } }
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Done" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/players/{id}/role":
    put:
      operationId: setRole
      summary: Set an account's role
      x-role: admin
      parameters: [{ $ref: "#/components/parameters/id" }]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [role]
              properties: { role: { $ref: "#/components/schemas/Role" } }
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Done" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/players/{id}/password":
    post:
      operationId: resetPassword
      summary: "Give an account a new password, and end its logins"
      x-role: admin
      parameters: [{ $ref: "#/components/parameters/id" }]
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [password]
                properties: { password: { type: string } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/players/{id}":
    delete:
      operationId: erasePlayer
      summary: Erase an account with its answers and votes
      x-role: admin
      parameters: [{ $ref: "#/components/parameters/id" }]
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Done" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/species/{id}/merge":
    get:
      operationId: previewMerge
      summary: "What merging this species into another would change"
      x-role: admin
      parameters:
        - { $ref: "#/components/parameters/id" }
        - { name: into, in: query, required: true, schema: { type: integer } }
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Effects" } } } }
        default: { $ref: "#/components/responses/Refusal" }
    post:
      operationId: merge
      summary: "Merge this species into another, for good"
      x-role: admin
      parameters: [{ $ref: "#/components/parameters/id" }]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [into]
              properties: { into: { type: integer } }
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Done" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/classifier:
    post:
      operationId: changeClassifier
      summary: Take the folder's priors.csv as the output of a retrained classifier
      x-role: admin
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [trained_on]
              properties:
                trained_on:
                  enum: [nothing, settled, listed]
                  description: "The pictures that it was trained on, which keep their scores. listed means those in the folder's trained_on.csv."
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [replaced, kept, lacking]
                properties:
                  replaced: { type: integer }
                  kept: { type: integer, description: The pictures that it was trained on. }
                  lacking: { type: integer, description: The others that the file has no scores for. }
        default: { $ref: "#/components/responses/Refusal" }
  /api/scan:
    post:
      operationId: scan
      summary: "Look for new pictures now, and count what is new"
      x-role: admin
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [species, examples, items, waiting, notes]
                properties:
                  species: { type: integer }
                  examples: { type: integer }
                  items: { type: integer }
                  waiting: { type: integer, description: Pictures that it has yet to read. The server goes on by itself. }
                  notes: { type: array, items: { type: string }, description: The warnings of the Progress screen. }
        default: { $ref: "#/components/responses/Refusal" }
  /api/refit:
    post:
      operationId: refit
      summary: Refit now
      x-role: admin
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: { full: { type: boolean } }
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [fit]
                properties: { fit: { enum: [none, incremental, full] } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/snapshot:
    post:
      operationId: snapshot
      summary: Replace the log by a snapshot now
      x-role: admin
      responses:
        "200": { description: OK, content: { application/json: { schema: { $ref: "#/components/schemas/Done" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/export/labels.csv:
    get:
      operationId: exportLabels
      summary: Each picture's label
      x-role: admin
      responses:
        "200": { description: OK, content: { text/csv: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/export/audited-labels.csv:
    get:
      operationId: exportAuditedLabels
      summary: "The labels, of which only those that the audit's claim covers are validated"
      x-role: admin
      responses:
        "200": { description: OK, content: { text/csv: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/export/counts.csv:
    get:
      operationId: exportCounts
      summary: "The pictures of each species and group, with intervals after an audit for counts"
      x-role: admin
      responses:
        "200": { description: OK, content: { text/csv: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/export/queue.csv:
    get:
      operationId: exportQueue
      summary: "The open pictures, with what an expert's label and one more vote are worth"
      x-role: admin
      responses:
        "200": { description: OK, content: { text/csv: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/audit:
    get:
      operationId: showAudit
      summary: What the audit has drawn, and what it shows
      x-role: admin
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [drawn, waiting, precision, has_intervals, claim]
                properties:
                  drawn: { type: integer }
                  waiting: { type: integer, description: The drawn pictures that no expert has answered. }
                  precision: { oneOf: [{ type: number }, { type: "null" }] }
                  has_intervals: { type: boolean, description: Whether the counts have intervals. }
                  claim:
                    oneOf:
                      - type: object
                        required: [labels, sentence, advice, more_labels]
                        properties:
                          labels: { type: integer, description: The labels that have the precision. }
                          sentence: { type: string }
                          advice: { type: string }
                          more_labels: { type: integer }
                      - type: "null"
        default: { $ref: "#/components/responses/Refusal" }
    post:
      operationId: drawAuditRound
      summary: "Draw a round, which experts then get as spot checks. Without a precision it is for counts"
      x-role: admin
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                size: { type: integer, description: "Without it, as many as are likely to be needed." }
                precision: { type: number }
                counts: { type: boolean, description: Whether counts are wanted beside the precision. }
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema: { type: object, required: [drawn], properties: { drawn: { type: integer } } }
        default: { $ref: "#/components/responses/Refusal" }
    delete:
      operationId: endAudit
      summary: "Forget the audit. The experts' labels stay"
      x-role: admin
      responses:
        "200": { description: OK, content: { application/json: { schema: { type: object } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/export/soft-labels.csv:
    get:
      operationId: exportSoftLabels
      summary: The probabilities of each picture's likely species
      x-role: admin
      responses:
        "200": { description: OK, content: { text/csv: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/export/votes.csv:
    get:
      operationId: exportVotes
      summary: Every vote that counts
      x-role: admin
      responses:
        "200": { description: OK, content: { text/csv: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/export/identifications.csv:
    get:
      operationId: exportIdentifications
      summary: "The settled labels, in the terms of Darwin Core"
      x-role: admin
      responses:
        "200": { description: OK, content: { text/csv: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/export/project.zip:
    get:
      operationId: exportProject
      summary: "Refit in full, and get the labels with all that aggregate needs to infer them"
      x-role: admin
      responses:
        "200": { description: OK, content: { application/zip: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/backup:
    get:
      operationId: backup
      summary: "A copy of the database"
      x-role: admin
      responses:
        "200": { description: OK, content: { application/vnd.sqlite3: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Refusal" }
components:
  securitySchemes: { token: { type: http, scheme: bearer }, cookie: { type: apiKey, in: cookie, name: plant_game } }
  parameters:
    id: { name: id, in: path, required: true, schema: { type: integer } }
    key: { name: key, in: path, required: true, schema: { type: string } }
    from: { name: from, in: query, description: How many to pass over., schema: { type: integer } }
    before: { name: before, in: query, description: The last reply's `next`., schema: { type: integer } }
    size:
      name: size
      in: query
      description: "At most 400, 1,280 or 3,200 pixels on the longer side. Each is upright, and has no metadata."
      schema: { enum: [card, screen, zoom], default: screen }
  responses:
    Refusal:
      description: "400 a wrong field, 401 no login, 403 not allowed, 404 no such thing, 405 another method, 409 not in this state, 413 or 415 a wrong body, 422 a fault in the data folder, 429 too many tries, 503 not stored."
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties: { error: { type: string } }
  schemas:
    Role: { enum: [player, expert, admin] }
    Expertise: { enum: [beginner, intermediate, expert] }
    Status:
      enum: [open, validated, validated_group, needs_expert, known]
      description: "known is an expert's label, and validated_group a genus where no more can be said."
    Done: { type: object, maxProperties: 0 }
    Updated:
      type: object
      required: [account]
      properties: { account: { $ref: "#/components/schemas/Account" } }
    Found:
      type: object
      required: [found, total]
      properties:
        found: { type: array, items: { $ref: "#/components/schemas/Card" } }
        total: { type: integer, description: How many there are in all. }
    Next:
      oneOf: [{ type: integer }, { type: "null" }]
      description: Give it as `before` for the older entries. It is null if there are none.
    Fate:
      enum: [waiting, agreed, disputed, expert, validated, removed]
      description: "Other players back an agreed vote and oppose a disputed one. The other fates are the picture's: in the experts' queue, settled as `label`, or removed."
    News:
      type: object
      required: [id, time, item, picture, pictures, fate, label, vote, points, credit, lost, withdrawn, unread, can_change, can_undo]
      properties:
        id: { type: integer, description: It grows whenever the entry changes. }
        time: { type: number }
        item: { type: integer }
        picture: { type: string }
        pictures: { $ref: "#/components/schemas/Pictures" }
        fate: { $ref: "#/components/schemas/Fate" }
        label:
          oneOf: [{ $ref: "#/components/schemas/Card" }, { type: "null" }]
          description: "What the picture is settled as, or was if that is withdrawn."
        vote: { type: array, items: { $ref: "#/components/schemas/Name" } }
        points: { type: integer, description: What the vote earned when its picture was settled. }
        credit: { type: integer, description: What it earns until then. }
        lost: { type: integer, description: The points that this news took back. }
        withdrawn: { type: boolean }
        unread: { type: boolean }
        can_change: { type: boolean, description: "The vote is the first, and the voter has not heard how it fared." }
        can_undo: { type: boolean, description: "It can be changed, or else it has earned points and is under five minutes old." }
    Pictures:
      type: array
      items: { type: string }
      description: The addresses of an item's photos. Its `picture` is the first.
    Version:
      type: integer
      description: "It changes when an expert changes the item. If another expert did so last, a change without the current version is refused with 409."
    Precision:
      type: object
      required: [checked, right, undecided, low, high]
      properties:
        checked: { type: integer }
        right: { type: integer }
        undecided: { type: integer }
        low: { type: number }
        high: { type: number }
      description: "From spot checks, with a 95% interval. The undecided ones count as wrong for low, and as right for high."
    Effects:
      type: object
      required: [votes, reopened, settled, relabelled]
      properties:
        votes: { type: integer, description: The account's or the species' votes. }
        reopened: { type: integer, description: Settled pictures that would open again. }
        settled: { type: integer, description: Pictures that would be settled. }
        relabelled: { type: integer, description: Settled pictures that would get another label. }
    Action:
      type: object
      required: [id, time, by, action, item, file, player, detail]
      properties:
        id: { type: integer }
        time: { type: number }
        by:
          oneOf: [{ type: string }, { type: "null" }]
          description: "Null for an erased account, and for the renaming of a folder."
        action:
          enum: [label, withdraw, resume, spot_check, remove, ban, lift_ban, role, password, erase, merge, rename, classifier, audit]
        item: { oneOf: [{ type: integer }, { type: "null" }] }
        file: { oneOf: [{ type: string }, { type: "null" }] }
        player: { oneOf: [{ type: string }, { type: "null" }] }
        detail: { type: string, description: "The label, the role, or the species." }
    Name:
      type: object
      required: [kind, id, name]
      properties: { kind: { enum: [species, group] }, id: { type: integer }, name: { type: string } }
      description: "Species and groups count their ids apart. Species 0 is \"none of these\"."
    Card:
      type: object
      required: [kind, id, name, parent, relatives, common_name, note, references]
      properties:
        kind: { enum: [species, group] }
        id: { type: integer }
        name: { type: string }
        parent: { oneOf: [{ $ref: "#/components/schemas/Name" }, { type: "null" }] }
        relatives: { type: integer, description: How many other species its parent holds. }
        common_name: { type: string, description: It may be empty. }
        note: { type: string, description: How to tell it from its look-alikes. It may be empty. }
        references:
          type: array
          items: { type: string }
          description: "The addresses of up to three pictures of a species. Where there are features, those most like the picture in question come first."
    Account:
      type: object
      required: [id, name, role, banned, expertise, points, rank, votes, quiz_answers, unread, updates, lost, new_species]
      properties:
        id: { type: integer }
        name: { type: string }
        role: { $ref: "#/components/schemas/Role" }
        banned: { type: boolean }
        expertise: { $ref: "#/components/schemas/Expertise" }
        points: { type: integer }
        rank: { type: integer }
        votes: { type: integer }
        quiz_answers: { type: integer }
        unread: { type: integer, description: How many entries of their news are unread. }
        updates: { type: integer, description: How many entries of their history are. }
        lost: { type: integer, description: The points that those took back. }
        new_species:
          type: array
          items: { $ref: "#/components/schemas/Card" }
          description: Up to five mastered species that have not been announced.
    Login:
      type: object
      required: [token, expires, account]
      properties:
        token: { type: string }
        expires: { type: number }
        account: { $ref: "#/components/schemas/Account" }
    Training:
      type: object
      required: [session]
      properties:
        reason: { const: paused, description: The pictures are not ready just now. }
        session:
          oneOf:
            - type: object
              required: [number, quizzes]
              properties:
                number: { type: integer }
                quizzes:
                  type: array
                  items:
                    type: object
                    required: [choices, questions]
                    properties:
                      choices: { type: array, items: { $ref: "#/components/schemas/Card" } }
                      questions:
                        type: array
                        items:
                          type: object
                          required: [picture, answered, points]
                          properties:
                            picture: { type: string }
                            answered: { type: boolean }
                            points: { type: integer, description: What its answer earned. A right one earns 10. }
            - type: "null"
    Puzzle:
      type: object
      required: [item, picture, pictures, suggestions, scored]
      properties:
        item: { type: integer }
        picture: { type: string }
        pictures: { $ref: "#/components/schemas/Pictures" }
        suggestions:
          type: array
          items: { $ref: "#/components/schemas/Card" }
          description: "Up to six of the classifier's likeliest species, by name. Without scores, up to 48 that the player has mastered, or else all of up to 24 species, or none."
        scored: { type: boolean, description: The classifier has scored it. }
    Standing:
      type: object
      required: [item, file, picture, pictures, status, label, probability, taxon, voters, by_expert, gone, version]
      properties:
        item: { type: integer }
        file: { type: string, description: "Its path under items, or its name in observations.csv." }
        picture: { type: string }
        pictures: { $ref: "#/components/schemas/Pictures" }
        gone: { type: boolean, description: Its pictures are not in the folder. }
        version: { $ref: "#/components/schemas/Version" }
        status: { $ref: "#/components/schemas/Status" }
        label:
          oneOf: [{ $ref: "#/components/schemas/Name" }, { type: "null" }]
          description: "Its likeliest species, whatever the status."
        probability: { type: number }
        taxon:
          oneOf: [{ $ref: "#/components/schemas/Name" }, { type: "null" }]
          description: "The deepest that is validated or known, if there is a taxonomy."
        voters: { type: integer }
        by_expert: { type: boolean, description: An expert has given it a species or a group. }
    Explanation:
      type: object
      required: [expert, winner, runner_up, log_odds, classified, prior, votes, adjustment]
      properties:
        expert:
          oneOf: [{ $ref: "#/components/schemas/Name" }, { type: "null" }]
          description: "An expert's species or group, which rules out all others."
        winner: { $ref: "#/components/schemas/Name" }
        runner_up: { $ref: "#/components/schemas/Name" }
        log_odds: { type: number }
        classified: { type: boolean }
        prior: { type: number }
        votes:
          type: array
          items:
            type: object
            required: [player, answer, log_odds]
            properties:
              player: { type: string }
              answer: { $ref: "#/components/schemas/Name" }
              log_odds: { type: number }
        adjustment: { type: number }
      description: "Natural logarithms of the odds of the winner, which is an expert's species if it has one, against the runner-up. The prior, the votes and the adjustment add up to log_odds."
    Counts:
      type: object
      required: [open, validated, validated_group, needs_expert, known]
      properties:
        open: { type: integer }
        validated: { type: integer }
        validated_group: { type: integer }
        needs_expert: { type: integer }
        known: { type: integer }
    Player:
      type: object
      required: [id, name, role, banned, expertise, points, rank, votes, quiz_answers, quality]
      properties:
        id: { type: integer }
        name: { type: string }
        role: { $ref: "#/components/schemas/Role" }
        banned: { type: boolean }
        expertise: { $ref: "#/components/schemas/Expertise" }
        points: { type: integer }
        rank: { type: integer }
        votes: { type: integer }
        quiz_answers: { type: integer }
        quality:
          type: object
          required: [accuracy, low, high, quiz_right, mastered, inattention, linked, twins]
          properties:
            accuracy:
              oneOf: [{ type: number }, { type: "null" }]
              description: "The estimated share of right votes, with its 95% interval in low and high."
            low: { type: number }
            high: { type: number }
            quiz_right: { type: number }
            mastered: { type: integer }
            inattention:
              oneOf: [{ type: number }, { type: "null" }]
              description: The probability that they do not look at the pictures.
            linked:
              type: array
              items: { type: string }
              description: Accounts that share their mistakes. Together they count as one.
            twins: { type: array, items: { type: string }, description: Accounts that cast nearly the same votes. }
