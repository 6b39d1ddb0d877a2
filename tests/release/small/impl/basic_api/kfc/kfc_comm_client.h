#pragma once

namespace AscendC {

class KfcCommClient {
 public:
  KfcCommClient(GM_ADDR workspace, int subBlock)
      : start_(reinterpret_cast<KfcMsg*>(GetMsgHead(workspace, subBlock))),
        staging_(GetUBMapAddr(workspace, subBlock)),
        releaseWord_(reinterpret_cast<uint32_t*>(GetUBAvailableAddr(workspace, subBlock))) {}

  ~KfcCommClient() {
    KfcMsg* slot = AllocMessage();
    slot->head = KfcMsgMakeFlag(KFC_Enum::SERVICE_QUIT, 0);
    Refresh(slot);
  }

  KfcMsg* AllocMessage() {
    KfcMsg* slot = AllocMessageImpl(next_, position_, start_);
    Order(PIPE_MTE3, PIPE_S);
    return slot;
  }

  template <bool Awaited>
  void PostMessage(KfcMsg* slot) {
    Order(PIPE_S, PIPE_MTE3);
    copy_ubuf_to_gm(slot, ubMsg, 0, 1, sizeof(KfcMsg) / 32, 0, 0);
  }

  void Send(const KfcMsg& message) {
    KfcMsg* slot = AllocMessage();
    *ubMsg = message;
    PostMessage<false>(slot);
  }

  /// The ring starts again only when it has drained.
  GM_ADDR AllocUB(uint32_t size, int32_t& mark) {
    if (head_ + size > WORKSPACE_UB_SIZE) {
      do {
        Refresh(releaseWord_);
      } while (*releaseWord_ != head_);
      head_ = 0;
    }
    head_ += size;
    mark = head_;
    return staging_ + (head_ - size);
  }

  KfcMsg* ubMsg = reinterpret_cast<KfcMsg*>(TOTAL_UB_SIZE - sizeof(KfcMsg));

 private:
  KfcMsg* start_;
  KfcMsg* next_ = start_;
  uint32_t position_ = 0;
  GM_ADDR staging_;
  uint32_t* releaseWord_;
  uint32_t head_ = 0;
};

inline KfcCommClient* g_kfcClient;
inline KfcCommClient* GetKfcClient() { return g_kfcClient; }

}  // namespace AscendC
