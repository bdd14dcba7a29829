-- CreateIndex
CREATE INDEX "AddedEvidence_tokenId_key_bytes_idx" ON "AddedEvidence"("tokenId", "key", "bytes");
