#pragma once

namespace AscendC {

class KfcCommServer {
 public:
  void Init(GM_ADDR workspace, int subBlock) {
    start_ = next_ = reinterpret_cast<KfcMsg*>(GetMsgHead(workspace, subBlock));
    position_ = 0;
    releaseWord_ = GetUBAvailableAddr(workspace, subBlock);
    subBlockID = subBlock;
  }

  KfcMsg* RcvMessage() { return RcvMessageImpl(next_, position_, start_); }
  void RollBackMsg() { RollBackMsgImpl(next_, position_, start_); }
  void FreeUB(int32_t mark) { PublishRelease(releaseWord_, mark); }

  uint8_t subBlockID;

 private:
  KfcMsg* start_;
  KfcMsg* next_;
  uint32_t position_;
  GM_ADDR releaseWord_;
};

}  // namespace AscendC
