-- CreateTable
CREATE TABLE "Succession" (
    "laterId" TEXT NOT NULL PRIMARY KEY,
    "earlierId" TEXT NOT NULL,
    CONSTRAINT "Succession_laterId_fkey" FOREIGN KEY ("laterId") REFERENCES "Snapshot" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "Succession_earlierId_fkey" FOREIGN KEY ("earlierId") REFERENCES "Snapshot" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "Succession_earlierId_idx" ON "Succession"("earlierId");
