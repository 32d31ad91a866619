/* Built by scripts/build-probe. */
(()=>{var e=/\\\\|\\ud[89a-f]../g,o=n=>n.length>2?"\uFFFD":n,d=window,s=d.sendBidiResponse;s&&(d.sendBidiResponse=n=>s(n.replace(e,o)));})();
