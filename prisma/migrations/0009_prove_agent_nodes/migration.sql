-- AlterTable
ALTER TABLE "UploadToken" ADD COLUMN "account" TEXT;

-- CreateTable
CREATE TABLE "SigningKeys" (
    "address" TEXT NOT NULL PRIMARY KEY,
    "keys" TEXT NOT NULL
);

-- CreateIndex
CREATE INDEX "AddedEvidence_address_kind_takenAt_idx" ON "AddedEvidence"("address", "kind", "takenAt");
