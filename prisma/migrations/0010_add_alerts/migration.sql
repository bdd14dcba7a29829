-- CreateTable
CREATE TABLE "MonitoredCluster" (
    "name" TEXT NOT NULL PRIMARY KEY,
    "address" TEXT NOT NULL,
    "announced" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "WebhookMessage" (
    "sequence" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "id" TEXT NOT NULL,
    "body" TEXT NOT NULL
);

-- CreateIndex
CREATE UNIQUE INDEX "WebhookMessage_id_key" ON "WebhookMessage"("id");
