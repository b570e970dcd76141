//===- Server.cpp - The language server -----------------------------------===//

#include "tony/LSP/Server.h"
#include "Answers.h"
#include "Channel.h"
#include "Messages.h"

using namespace tony;
using namespace tony::lsp;

namespace {
/// The error codes of JSON-RPC and of the protocol.
enum ErrorCode : int {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  InternalError = -32603,
  NotInitialized = -32002,
};

/// Why a message was not carried out.
struct Refusal {
  ErrorCode Code;
  std::string Message;
};

class Server {
public:
  explicit Server(const CheckContext &Context) : Files(Context) {}

  int run();

private:
  void handle(StringRef Text);
  Node answer(StringRef Method, Node Params, Encoder &Make);
  void takeNotice(StringRef Method, Node Params);
  Node initialize(Node Params, Encoder &Make);
  void publish();
  /// Tells the editor of \p Why: as the reply to \p Id, or in its log if that
  /// is Absent.
  void report(const Refusal &Why, Node Id);

  Channel Editor;
  Workspace Files;
  enum : uint8_t { New, Running, ShutDown } State = New;
  bool Exits = false;
};
} // namespace

/// Runs \p Work, and returns whatever fault ended it.
static std::optional<Refusal> guarded(function_ref<void()> Work) {
  try {
    Work();
    return std::nullopt;
  } catch (const Refusal &Why) {
    return Why;
  } catch (const Failure &Error) {
    return Refusal{Error.Cause == Failure::Usage ? InvalidParams
                                                 : InternalError,
                   Error.Message};
  } catch (const std::exception &Error) {
    return Refusal{InternalError, Error.what()};
  } catch (...) {
    return Refusal{InternalError, "the work was cut short"};
  }
}

void Server::report(const Refusal &Why, Node Id) {
  constexpr int Error = 1;
  Encoder Make;
  Editor.send(
      Id.isAbsent()
          ? Make.notice("window/logMessage",
                        Make.object({{"type", Node::integer(Error)},
                                     {"message", Make.text(Why.Message)}}))
          : Make.reply(Id, "error",
                       Make.object({{"code", Node::integer(Why.Code)},
                                    {"message", Make.text(Why.Message)}})));
}

void Server::publish() {
  if (std::optional<Refusal> Why = guarded([&] {
        for (const auto &[URI, Items] : Files.refresh()) {
          Encoder Make;
          Editor.send(
              Make.notice("textDocument/publishDiagnostics",
                          Make.object({{"uri", Make.text(URI)},
                                       {"diagnostics", Make.list(Items)}})));
        }
      }))
    report(*Why, Node::absent());
}

Node Server::initialize(Node Params, Encoder &Make) {
  Node Root = Params.lookup("rootUri"),
       Folders = Params.lookup("workspaceFolders");
  if (!Root.isString() && Folders.isArray() && !Folders.empty())
    Root = Folders.elements()[0].lookup("uri");
  if (std::optional<std::string> Path =
          pathOfURI(Root.isString() ? Root.getString() : ""))
    Files.setRoot(*Path);
  State = Running;
  // A change of kind 2 sends only the part that was edited.
  return Make.read(R"({
    "serverInfo": {"name": "tonyc"},
    "capabilities": {
      "positionEncoding": "utf-16",
      "textDocumentSync": {"openClose": true, "change": 2, "save": true},
      "hoverProvider": true,
      "definitionProvider": true,
      "completionProvider": {"triggerCharacters": ["!", ".", "["]}
    }})");
}

Node Server::answer(StringRef Method, Node Params, Encoder &Make) {
  if (State == New && Method == "initialize")
    return initialize(Params, Make);
  if (State == New)
    throw Refusal{NotInitialized, "the first request must be 'initialize'"};
  if (State == ShutDown || Method == "initialize")
    throw Refusal{InvalidRequest, "it is too late for this request"};
  if (Method == "shutdown") {
    State = ShutDown;
    return Node::null();
  }

  StringRef Topic = Method;
  if (!Topic.consume_front("textDocument/") ||
      (Topic != "hover" && Topic != "definition" && Topic != "completion"))
    throw Refusal{MethodNotFound, "there is no method '" + Method.str() + "'"};
  OpenFile *File = Files.find(stringIn(Params.lookup("textDocument"), "uri"));
  Position At = positionIn(Params, "position");
  if (!File)
    return Node::null();
  size_t Offset = offsetOf(Files.World.Buffers[File->Real], At);
  if (Topic == "definition")
    return Make.list(findDefinition(Files, *File, Offset));
  if (Topic == "completion")
    return Make.list(complete(Files, *File, Offset));
  std::string Text = hover(Files, *File, Offset);
  return Text.empty() ? Node::null()
                      : Make.object({{"contents", Make.markdown(Text)}});
}

void Server::takeNotice(StringRef Method, Node Params) {
  Exits = Method == "exit";
  if (State != Running)
    return;
  Node File = Params.lookup("textDocument");
  if (Method == "textDocument/didOpen") {
    Files.open(stringIn(File, "uri"), stringIn(File, "text"));
  } else if (Method == "textDocument/didChange") {
    for (Node Change :
         memberOf(Params, "contentChanges", Kind::Array).elements()) {
      std::optional<Range> Old;
      if (Node Given = Change.lookup("range"); Given.isObject())
        Old = Range{positionIn(Given, "start"), positionIn(Given, "end")};
      Files.change(stringIn(File, "uri"), Old, stringIn(Change, "text"));
    }
  } else if (Method == "textDocument/didClose") {
    Files.close(stringIn(File, "uri"));
  } else if (Method == "textDocument/didSave" ||
             Method == "workspace/didChangeWatchedFiles") {
    Files.forgetDisk();
  }
}

void Server::handle(StringRef Text) {
  Encoder Make;
  Node Message = Make.read(Text);
  if (Message.isAbsent())
    return report({ParseError, "the message is not JSON"}, Node::null());
  Node Id = Message.lookup("id"), Method = Message.lookup("method"),
       Params = Message.lookup("params");
  if (!Id.isAbsent() && !Id.isString() && !Id.isInt() && !Id.isNull())
    return report({InvalidRequest, "'id' must be a string or an integer"},
                  Node::null());
  // The server asks nothing, so a reply can be ignored.
  if (!Message.lookup("result").isAbsent() ||
      !Message.lookup("error").isAbsent())
    return;
  if (!Method.isString())
    return report({InvalidRequest, "a message needs a 'method'"},
                  Id.isAbsent() ? Node::null() : Id);

  // Edits that come together are checked together. Anything else sees them
  // checked.
  if (Method.getString() != "textDocument/didChange")
    publish();
  if (std::optional<Refusal> Why = guarded([&] {
        if (Id.isAbsent())
          takeNotice(Method.getString(), Params);
        else
          Editor.send(Make.reply(Id, "result",
                                 answer(Method.getString(), Params, Make)));
      }))
    report(*Why, Id);
}

int Server::run() {
  while (!Exits) {
    if (!Editor.hasInput())
      publish();
    std::optional<std::string> Text = Editor.receive();
    if (!Text)
      break;
    handle(*Text);
  }
  publish();
  return State != ShutDown;
}

int tony::runLanguageServer(const CheckContext &Context) {
  return Server(Context).run();
}
